"""The Mesa agent."""

from sspp_mesa.models.wall.kernels.body import Body


class SmartParticle(Body):
    """A self-propelled particle that a small neural network steers. Lengths are in px and angles in radians.

    `SmartParticle(model, genome, start)` adds one to a model. Without a genome it gets the model's, and without a
    start (x, y, heading), a random one. Subclass it, and override any of the four methods below.

    Attributes that you can read and write:
        x, y, position: inside the arena, with y up.
        heading: counter-clockwise from +x, in [-π, π].
        wall_distance: to the closest wall. Writing it, or the angle, misleads the brain until the next move.
        wall_angle: heading relative to that wall, in [-π, π). 0 faces it; positive has it on the right.
        turn: of the next move. Positive is to the left. Any `turn_noise` is added as it moves.
        speed: the length of the next move. If you set it before the brain is asked, as in `__init__`, and the brain
            does not set speeds, then it lasts.
        genome: the brain's genes.
        visited: the numbers of the cells that it has landed in. `cells` counts them.
        contacts: how many of its steps have slid along a wall. It can only be read.
        alive: False once it has been removed.
    """

    def step(self) -> None:
        self.sense()
        self.decide()
        self.move()

    def sense(self) -> None:
        """Give the brain `wall_distance`, `wall_angle` and any senses of your own."""
        self.feel_wall()

    def decide(self) -> None:
        """Let the brain set `turn` and `speed`."""
        self.think()

    def move(self) -> None:
        """Turn by `turn`, then go `speed` along the new heading. A move that would leave is fatal, or slides."""
        if self.alive and not self.turn_and_advance():
            self.remove()

"""The Mesa agent."""

from sspp_mesa.models.school.kernels.body import Body


class Fish(Body):
    """A fish that a small neural network steers. Lengths are in body diameters, angles in radians, and z is up.

    `Fish(model, genome, start)` adds one to a model. Without a genome it gets the model's, and without a start
    (x, y, z, heading), a random one. Subclass it, and override any of the four methods below.

    Attributes that you can read and write:
        x, y, z, position: between the bed and the surface, and inside any tank.
        heading: counter-clockwise from +x, in [-π, π].
        inputs: what it senses, by the name of each sensor. A change misleads the brain until the next move.
        outputs: its last decision, as vertical, forward and yaw, each within [-1, 1].
        turn: that the next move will make, with its spin. Positive is to the left.
        speed: horizontal, in bodies a step. If you set it, the next move has that length.
        genome: the brain's genes.
        alive: False once it has been removed.
    """

    def step(self) -> None:
        self.sense()
        self.decide()
        self.move()

    def sense(self) -> None:
        """Take in the surface, the bed, and the other fish as they were when this step of the model began."""
        self.feel()

    def decide(self) -> None:
        """Let the brain set `outputs`."""
        self.think()

    def move(self) -> None:
        """Turn, swim and climb as decided."""
        if self.alive:
            self.swim()

"""A page of your own: `solara run examples/my_page.py`. Move the slider, press Reset, then play."""

from mesa.visualization import Slider

import sspp_mesa as sspp


class Wobbly(sspp.SmartParticle):
    def decide(self) -> None:
        super().decide()
        self.turn += self.model.rng.normal(0, 0.2)  # radians


page = sspp.viz.page(
    sspp.ArenaModel,
    sspp.viz.space(trail=40),
    sspp.viz.plot("alive", "mean_cells"),
    genomes=sspp.gallery.load("slow").genome,  # or your own run.champion()
    agent_class=Wobbly,
    n_agents=30,
    speed=Slider("Speed (px a step)", value=5, min=1, max=50),
)

"""The stage that fills a particle's inputs: its cues, the user's own senses, noise, and the mirrored scene."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sspp_mesa.models.wall.kernels.state import BRAIN_ROW, Channel, Variant, World, rows_of
from sspp_mesa.models.wall.kernels.user_stages import senses_stage
from sspp_mesa.models.wall.senses import ANGLE_INPUTS, mirrored_angle, mirrored_sine, within_range
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import fma
from sspp_mesa.numerics.noise import normal


class _Nothing(NamedTuple):
    pass


@dataclass(frozen=True)
class WallCues:
    """The distance and the angle to the closest wall."""

    angle_input: str
    limited_range: bool
    rows, shown = 0, _Nothing

    @property
    def mirrored(self) -> Compiled:
        return mirrored_sine if self.angle_input == "sincos" else mirrored_angle

    def build(self, variant: Variant, lanes: int) -> Compiled:
        (at, _), INPUT = rows_of(lanes), BRAIN_ROW * lanes
        angle_inputs, limited_range = ANGLE_INPUTS[self.angle_input], self.limited_range

        @scalar
        def feel_wall(world: World, s: np.ndarray) -> None:
            for i in range(lanes):
                distance, angle = s[at.distance + i], s[at.angle + i]
                if limited_range:
                    distance, angle = within_range(distance, angle, world.sense_range)
                s[INPUT + i] = distance * world.per_reach
                values = angle_inputs(angle)
                for k in range(len(values)):
                    s[INPUT + (1 + k) * lanes + i] = values[k]

        return feel_wall


def variant_of(experiment: WallExperiment) -> Variant:
    cues = WallCues(experiment.angle_input, experiment.sense_range is not None)
    shared = Variant.sensing(cues, experiment, experiment.wall == "slide", experiment.variable_speed)
    return shared._replace(turn_tails=experiment.turn_tails > 0, values_place=bool(experiment.place_values))


def sense_stage(variant: Variant, lanes: int) -> Compiled:
    cues, brain, (_, life) = variant.cues.build(variant, lanes), variant.brain, rows_of(lanes)
    sided = getattr(brain, "sided", ())
    if not (variant.senses or variant.sense_noise or sided):
        return cues
    built_in, is_noisy, FIRST_CHANNEL = brain.inputs - len(variant.senses), variant.sense_noise, int(Channel.INPUTS)
    flipped = len([k for k in sided if k < built_in])  # these are next to each other
    INPUT, MIRRORED = BRAIN_ROW * lanes, (BRAIN_ROW + brain.inputs + brain.outputs) * lanes
    SIDED, mirrored = INPUT + min(sided, default=0) * lanes, variant.cues.mirrored
    users_senses = senses_stage(variant, lanes, MIRRORED + flipped * lanes if sided else 0)

    @scalar
    def sense(world: World, s: np.ndarray) -> None:
        cues(world, s)
        if is_noisy:
            for k in range(built_in):
                for i in range(lanes):
                    draw = normal(s[life.key + i], s[life.steps + i], FIRST_CHANNEL + k)
                    s[INPUT + k * lanes + i] = fma(world.sense_noise, draw, s[INPUT + k * lanes + i])
        for i in range(flipped * lanes):
            s[MIRRORED + i] = mirrored(s[SIDED + i])
        users_senses(world, s)

    return sense

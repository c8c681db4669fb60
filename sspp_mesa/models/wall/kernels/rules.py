"""Asking brains directly what they would do."""

from functools import lru_cache
from typing import Any

import numpy as np

from sspp_mesa.brains.protocol import checked_genomes
from sspp_mesa.models.wall.kernels.lanes import LANES
from sspp_mesa.models.wall.kernels.sensing import variant_of
from sspp_mesa.models.wall.kernels.stages import build_stages
from sspp_mesa.models.wall.kernels.state import BRAIN_ROW, Variant, pack_world, read_world, rows_of
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.numerics.arrays import finite_array
from sspp_mesa.numerics.compile import Compiled, kernel
from sspp_mesa.numerics.maths import TAU, to_turns
from sspp_mesa.numerics.memory import aligned_zeros, require_memory


def choices(experiment: WallExperiment, genomes: Any, distance: Any, angle: Any) -> tuple[np.ndarray, ...]:
    """The turn (radians, positive to the left), step length (px) and noise (radians) that each genome chooses.

    `distance` (px) and `angle` (radians; 0 faces the wall, positive has it on the right) broadcast
    together. The results are float32, (genomes, *points). A user's own senses are read as by a
    newborn agent that far north of a wall straight south of the centre. There is no noise, and no memory yet.
    """
    genomes = checked_genomes(WallExperiment.require(experiment).brain, genomes)
    distance, angle = np.broadcast_arrays(finite_array(distance, "distance"), finite_array(angle, "angle"))
    require_memory(12.0 * len(genomes) * distance.size, f"The rules of {len(genomes):,} genomes", "Pass fewer at once.")
    (x, y), clearance = experiment.geometry.centre, experiment.geometry.clearance
    rows = [x, y - clearance + distance, to_turns(angle - np.pi / 2), distance, to_turns(angle) % 1]
    points = np.array([row.ravel() for row in np.broadcast_arrays(*rows)], np.float32)
    chosen = np.empty((3, len(genomes), distance.size), np.float32)
    _choices_kernel(variant_of(experiment))(genomes, points, pack_world(experiment, sense_noise=0), chosen)
    chosen[0] *= np.float32(TAU)
    chosen[2] *= np.float32(experiment.turn_noise)
    return tuple(chosen.reshape(3, len(genomes), *distance.shape))


@lru_cache(maxsize=256)
def _choices_kernel(variant: Variant) -> Compiled:
    stages, (at, life), size = build_stages(variant, LANES), rows_of(LANES), variant.rows * LANES
    place, sense, decide = stages.place, stages.sense, stages.decide
    rows = at.x, at.y, at.heading, at.distance, at.angle
    NOISE_SHARE = (BRAIN_ROW + variant.brain.inputs + variant.brain.outputs - 1) * LANES
    variable_noise = variant.variable_noise

    def choose(genomes: np.ndarray, points: np.ndarray, packed: np.ndarray, chosen: np.ndarray) -> None:
        world, s, anywhere = read_world(packed, 0), aligned_zeros(size), np.zeros(4, np.float32)
        anywhere[3] = -1  # as a key, no noise
        for agent in range(len(genomes)):
            for i in range(LANES):
                place(world, s, i, genomes[agent], anywhere)
            for first in range(0, points.shape[1], LANES):
                count = min(LANES, points.shape[1] - first)
                for k in range(len(rows)):
                    for i in range(count):
                        s[np.uint64(rows[k] + i)] = points[k, np.uint64(first + i)]
                sense(world, s)
                decide(world, s)
                for i in range(count):
                    point = np.uint64(first + i)
                    chosen[0, agent, point], chosen[1, agent, point] = s[life.turn + i], s[life.speed + i]
                    chosen[2, agent, point] = s[NOISE_SHARE + i] if variable_noise else np.float32(1)

    return kernel(choose, variant)

"""Any smart particle as a model of an animal: the likelihood of the animal's turns under it, and its own free run."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import i0e, i1e

from sspp_mesa.analysis.choices import CONTACTS, likelihood_of_weights
from sspp_mesa.animals.inference.situations import Situations
from sspp_mesa.animals.inference.walking import SETTLING
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.models.wall.kernels.lanes import LANES
from sspp_mesa.models.wall.kernels.recorder import record
from sspp_mesa.models.wall.kernels.rules import choices
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import draw_starts

PARTICLE = {"angle_input": "sincos", "mirror": True, "wall": "slide"}
_SLIDES = np.array([contact == "slide" for contact in CONTACTS], float)
_NODES, _NODE_WEIGHTS = (each.astype(np.float32) for each in hermegauss(7))  # they average over the noise's width
_FINEST = np.radians(1.5)  # a narrower spread would fall between the choices


@dataclass(frozen=True)
class Particle:
    """A genome, in an experiment whose walls are slid along."""

    experiment: WallExperiment
    genome: np.ndarray

    def stretched(self, factor: float) -> "Particle":
        """With longer steps."""
        return Particle(self.experiment.replace(speed=self.experiment.speed * factor), self.genome)

    def log_likelihood(self, seen: Situations) -> np.ndarray:
        mean, _, width = choices(asked(self.experiment), self.genome, *seen.sensed)
        return particle_scores(seen, mean[0], width[0], self.experiment.turn_tails)[0]

    def simulate(self, steps: int, rng: np.random.Generator, unbroken: bool = False) -> pd.DataFrame:
        """About so many steps of its record: of one life if `unbroken`, and else of `LANES` lives side by side.

        `turn` is the one made, after any slide, and `meant` the one before.
        """
        lives = 1 if unbroken else LANES
        unscored = self.experiment.replace(max_steps=steps // lives + SETTLING, place_values=())  # one kernel for all
        frame = record(unscored, self.genome, draw_starts(unscored, rng, lives)).iloc[SETTLING * lives :]
        heading = frame["heading"].to_numpy()
        settled = frame.iloc[:-lives].rename(columns={"turn": "meant"}).reset_index(drop=True)
        return settled.assign(turn=wrapped(heading[lives:] - heading[:-lives]))


def asked(experiment: WallExperiment) -> WallExperiment:
    """Its brain and noise alone, so that one kernel answers for every arena."""
    return WallExperiment(**{name: getattr(experiment, name) for name in (*experiment.BRAIN, "turn_noise")})


def particle_scores(
    seen: Situations, mean: np.ndarray, width: np.ndarray, tails: float
) -> tuple[np.ndarray, np.ndarray]:
    """For a particle that slides, with this mean and width of noise (radians) at each turn: the log-likelihood of each,
    and its slopes along the mean, the log of the width, and `tails`.
    """
    variance = np.minimum((width.astype(float)[:, None] * np.exp(tails * _NODES)) ** 2, 20)
    # Each wrapped normal is taken as the von Mises with the same mean cosine (Banerjee et al. 2005).
    cosine = np.exp(-(variance + _FINEST**2) / 2)
    sharpness = (cosine + cosine / (1 - cosine**2)).astype(np.float32)
    narrowing = (
        -variance * cosine * (1 + (1 + cosine**2) / (1 - cosine**2) ** 2)
    )  # its slope along the log of the width
    error, level = seen.options - mean[:, None], i0e(sharpness)
    fall, heights = np.cos(error) - 1, _NODE_WEIGHTS / level
    parts = sharpness[..., None] * fall[:, None]
    np.exp(np.maximum(parts, -30, out=parts), out=parts)
    weights = (heights[:, None] @ parts)[:, 0]
    log, along, _ = likelihood_of_weights(seen.choices, _SLIDES, weights)
    along /= weights
    by_height, by_fall, by_sine = (parts @ np.stack([along, along * fall, along * np.sin(error)], axis=1).mT).transpose(
        2, 0, 1
    )
    by_width = heights * (by_fall + by_height * (1 - i1e(sharpness) / level)) * narrowing
    return log, np.array([(heights * sharpness * by_sine).sum(axis=1), by_width.sum(axis=1), by_width @ _NODES])


def noise_scores(noise: np.ndarray, width: np.ndarray, tails: float) -> np.ndarray:
    """Those same slopes, for noise that is known, as a particle's own is."""
    spread = np.exp(np.float32(tails) * _NODES)[:, None] * width
    squared = (noise / spread) ** 2
    shares = _NODE_WEIGHTS[:, None] / spread * np.exp(np.maximum((squared.min(axis=0) - squared) / 2, -30))
    shares /= shares.sum(axis=0)
    by_width = shares * (squared - 1)
    return np.array([noise * (shares / spread**2).sum(axis=0), by_width.sum(axis=0), _NODES @ by_width])

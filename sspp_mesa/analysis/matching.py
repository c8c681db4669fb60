"""Which candidate's simulated tracks a real one is most like, and whether it is like any.

Ranking is model choice by random forest (Pudlo et al. 2016). A forest always has a favourite, so each candidate
is also checked alone. Is the track further from that candidate's tracks than they are from each other? And is it
more like the decoys, which follow simple habits with no goal, than they are?
"""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesClassifier

FOLDS = 4
NEIGHBOURS = 5
DECOY = "decoy"
_STRAY_VOTES = 0.1  # a smaller share for the decoys says nothing, however rare it is


class Matcher:
    """Built from a row of measures for each simulated track, indexed by `candidate` and `trial`.

    Rows of the candidate `DECOY` stand for whatever is not a candidate. Agents of one trial are close kin, so every
    self-check leaves the whole trial out.
    """

    def __init__(self, simulated: pd.DataFrame) -> None:
        names, trial = (simulated.index.get_level_values(level) for level in ("candidate", "trial"))
        self.simulated, self.candidates = simulated[names != DECOY], names[names != DECOY].unique()
        label, values = self.candidates.get_indexer(names), simulated.to_numpy()  # decoys get -1, the first class
        self._forests, votes = [], np.empty((len(label), len(self.candidates) + 1))
        for fold in range(FOLDS):
            out = trial % FOLDS == fold
            forest = ExtraTreesClassifier(100, min_samples_leaf=3, max_features=0.25, random_state=fold)
            self._forests.append(forest.fit(values[~out], label[~out]))
            votes[out] = forest.predict_proba(values[out])
        scale = self.simulated.std().to_numpy() + 1e-3
        own = [label == i for i in range(len(self.candidates))]
        self._families = [_Family(values[rows], trial[rows].to_numpy(), votes[rows, 0], scale) for rows in own]
        counts = [np.bincount(votes[rows, 1:].argmax(axis=1), minlength=len(own)) for rows in own]
        self.confusion = pd.DataFrame(counts, self.candidates, self.candidates)  # true, by ranked first

    def judge(self, measures: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For rows of measures, three arrays.

        - Support, (forests, tracks, candidates): the share of the votes for candidates.
        - Distance, (tracks, candidates): from the candidate's tracks, in units of its own median.
        - Fit, (tracks, candidates): the share of the candidate's own tracks that look as foreign to it.
        """
        votes = np.array([forest.predict_proba(measures) for forest in self._forests])
        fits = [family.fit(measures, votes[..., 0].mean(axis=0)) for family in self._families]
        distance, fit = np.transpose(fits, (1, 2, 0))
        support = votes[..., 1:] + 1e-6
        return support / support.sum(axis=-1, keepdims=True), distance, fit


class _Family:
    """One candidate's tracks. Distance is Mahalanobis, by how they differ from their nearest in other trials."""

    def __init__(self, values: np.ndarray, trial: np.ndarray, decoy_votes: np.ndarray, scale: np.ndarray) -> None:
        kin = trial[:, None] == trial
        self._whiten = np.diag(1 / scale)
        for _ in range(2):
            self._points = values @ self._whiten
            residuals = (values - values[self._nearest(self._points, kin)].mean(axis=1)) / scale
            covariance = residuals.T @ residuals / len(residuals)
            covariance = 0.7 * covariance + np.diag(0.3 * np.diag(covariance) + 1e-3)
            self._whiten = np.linalg.inv(np.linalg.cholesky(covariance)).T / scale[:, None]
        self._points = values @ self._whiten
        distance = self._distance(self._points, kin)
        self._distances, self._decoy_votes = np.sort(distance), np.sort(decoy_votes)
        self._oddness = np.sort(self._odd(distance, decoy_votes))

    def fit(self, measures: np.ndarray, decoy_votes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distance = self._distance(measures @ self._whiten, False)
        return distance / (np.median(self._distances) + 1e-9), _tail(self._oddness, self._odd(distance, decoy_votes))

    def _odd(self, distance: np.ndarray, decoy_votes: np.ndarray) -> np.ndarray:
        """The worse of the two checks. Ranking it among the candidate's own allows for there being two."""
        like_decoys = np.where(decoy_votes > _STRAY_VOTES, _tail(self._decoy_votes, decoy_votes), 1)
        return -np.minimum(_tail(self._distances, distance), like_decoys)

    def _nearest(self, points: np.ndarray, barred: np.ndarray | bool) -> np.ndarray:
        return np.argsort(np.where(barred, np.inf, cdist(points, self._points)), axis=1)[:, :NEIGHBOURS]

    def _distance(self, points: np.ndarray, barred: np.ndarray | bool) -> np.ndarray:
        return np.linalg.norm(points - self._points[self._nearest(points, barred)].mean(axis=1), axis=1)


def _tail(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The share of `ordered` that is at least each value, counting that value itself."""
    return (len(ordered) - np.searchsorted(ordered, values) + 1) / (len(ordered) + 1)

"""Which goal explains an animal's movement: candidates ranked by how closely their evolved agents match it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.matching import FOLDS, Matcher
from sspp_mesa.animals.inference.library import SIZE, TURN_COSTS, Library, Viewing, evolve_library, window_measures
from sspp_mesa.errors import InputError
from sspp_mesa.runs.display import summary_html
from sspp_mesa.runs.evolve import Progress
from sspp_mesa.tracks.loading import Recordings, Source, load_recordings
from sspp_mesa.tracks.scenes import Scene, Trail, check_step, step_share
from sspp_mesa.tracks.tanks import RADIUS, Tank

FIT_LEVEL = 0.05  # a candidate fits unless the animal looks more foreign to it than 95% of its own tracks do
LEAST_SUPPORT = 0.2  # for a candidate that fits to be named, when one ranked above it does not fit
WINDOWS = (64, 256, 768, 2048)  # steps; a track is judged in the longest that it fills
PIECES = (16, 128, 1024)  # steps between gaps
MOST_WINDOWS = 40  # of one animal
DRAWS = 1000  # for an interval
NONE_FITS = "none of these fits"


@dataclass(frozen=True)
class Inference:
    """`ranking` has a row for each candidate, best first, and `individuals` one for each animal and candidate.

    - `support`: the share of the forests' votes, from 0 to 1, with a 95% interval from `low` to `high`.
    - `distance`: from the candidate's tracks, where 1 is typical of its own.
    - `p_fit`: the share of its own tracks that look as foreign to it. The candidate `fits` from 0.05 up.
    """

    ranking: pd.DataFrame
    individuals: pd.DataFrame
    confusion: pd.DataFrame  # of simulated tracks seen as the animals were: true candidate by the one ranked first
    measures: pd.DataFrame  # each movement measure, for the animals and for every candidate
    skipped: list[str]  # animals that moved too little
    library: Library
    recordings: Recordings

    def __repr__(self) -> str:
        support = ", ".join(f"{row.candidate} {row.support:.0%}" for row in self.ranking.head(3).itertuples())
        return f"<{self._heading()}. Most support: {support}>"

    def _repr_html_(self) -> str:
        from sspp_mesa.animals.inference.report import conclusion  # it loads Matplotlib

        skipped = [f"{len(self.skipped):,} more moved too little to be judged."] if self.skipped else []
        return summary_html(self._heading(), conclusion(self), *skipped, table=self.ranking)

    def _heading(self) -> str:
        return f"Inference for {len(self.individuals) // len(self.ranking):,} animal(s): {self.verdict}"

    @property
    def verdict(self) -> str:
        """The best candidate that fits, or "none of these fits"."""
        return _verdict(self.ranking)


@dataclass(frozen=True)
class _Animal:
    recording: str
    name: str
    trail: Trail
    viewing: Viewing


def infer_goal(
    sources: Source | Sequence[Source],
    step: float | str = 0.1,
    turn_costs: Sequence[float] = TURN_COSTS,
    library: str | PathLike[str] | None = None,
    population: int = SIZE["population"],
    generations: int = SIZE["generations"],
    trials: int = SIZE["trials"],
    seed: int = SIZE["seed"],
    workers: int | None = None,
    progress: Callable[[Progress], None] | None = None,
    **reading: Any,
) -> Inference:
    """Evolve candidate goals in the animals' arena shape and step ratio, and rank them.

    The candidates are `survive`, `explore` at each of `turn_costs`, and a random walk. `library` is a folder that
    keeps them for other animals. `sources`, `step` and `reading` are as in `measure_tracks`.
    """
    asked = check_step(step)
    if trials < FOLDS:
        raise InputError(f"trials = {trials} is too few to check the ranking on unseen trials. Use at least {FOLDS}.")
    recordings = load_recordings(sources, **reading)
    share = step_share(recordings.scenes, asked)
    _judgeable(recordings.scenes, share)  # before minutes of evolution
    size = {"population": population, "generations": generations, "trials": trials, "seed": seed}
    folder = None if library is None else Path(library)
    evolved = evolve_library(model_tank(recordings.scenes), share, folder, tuple(turn_costs), size, workers, progress)
    return rank_candidates(recordings, evolved)


def model_tank(scenes: list[Scene]) -> Tank:
    """One arena in model px for all scenes. A rectangle's length is rounded, so that like tanks share a library."""
    first = scenes[0]
    aspects = np.array([scene.tank.outline.area / scene.tank.radius**2 for scene in scenes])
    for scene, aspect in zip(scenes, aspects, strict=True):
        if scene.tank.shape != first.tank.shape or not 0.75 < aspect / aspects[0] < 4 / 3:
            raise InputError(
                f'{first.name} has the arena "{first.tank}" and {scene.name} has "{scene.tank}", which differ in '
                "shape. Infer them one at a time, or say what they are with --arena."
            )
    if first.tank.shape == "rectangle":
        return Tank("rectangle", (0.0, 0.0, 60.0 * round(np.median(aspects) * RADIUS / 2 / 60), 2 * RADIUS))
    return first.tank.in_model(first.y_down)


def rank_candidates(recordings: Recordings, library: Library) -> Inference:
    """Judge each animal alone, in windows, and then pool them with equal weight."""
    animals, skipped = _judgeable(recordings.scenes, library.step)
    rng = np.random.default_rng(library.experiment.seed)
    windows = [pd.DataFrame(window_measures(a.trail, library.step, a.viewing.window, MOST_WINDOWS)) for a in animals]
    viewings = [animal.viewing for animal in animals]
    usual = library.matcher(Counter(viewings).most_common(1)[0][0])
    tables, draws = [], []
    for animal, (votes, distance, p_fit) in zip(animals, _judged(library, viewings, windows), strict=True):
        draws.append(_drawn_support(votes, rng))
        table = _ranked(usual.candidates, votes.mean(axis=(0, 1)), draws[-1], *np.median([distance, p_fit], axis=1))
        about: dict[str, Any] = {"recording": animal.recording, "individual": animal.name}
        about |= {"windows": len(p_fit), "window_steps": animal.viewing.window}
        tables.append(pd.DataFrame(about, table.index).join(table).assign(verdict=_verdict(table)))
    individuals = pd.concat(tables, ignore_index=True)
    pooled = individuals.groupby("candidate").agg({"support": "mean", "distance": "median", "p_fit": "median"})
    support, distance, p_fit = pooled.loc[usual.candidates].to_numpy().T
    # Each pooled draw takes the animals with replacement, and one draw of each.
    chosen = rng.integers(len(animals), size=(DRAWS, min(len(animals), 1000)))
    pooled_draws = np.array(draws)[chosen, np.arange(DRAWS)[:, None]].mean(axis=1)
    ranking = _ranked(usual.candidates, support, pooled_draws, distance, p_fit)
    measures = _compared(pd.DataFrame([own.mean() for own in windows]).mean(), usual)
    return Inference(ranking, individuals, usual.confusion, measures, skipped, library, recordings)


def _judgeable(scenes: list[Scene], step: float) -> tuple[list[_Animal], list[str]]:
    """The animals that travel far enough, and the names of the rest."""
    found, skipped, longest, steps, pieces = [], [], 0, 0, 0
    for scene in scenes:
        for name, trail in scene.trails():
            halves = trail.half_steps(step)
            longest = max(longest, length := len(halves) // 2)
            if length < WINDOWS[0]:
                skipped.append(f"{scene.name}: {name}")
                continue
            steps += length
            pieces += len(np.unique(np.searchsorted(trail.starts, halves, side="right")))
            found.append((scene.name, name, trail, max(size for size in WINDOWS if size <= length)))
    if not found:
        raise InputError(
            f"No animal travels {WINDOWS[0]} steps of {step:.3g} R, the fewest that can be judged; the longest path "
            f"has {longest}. Record for longer, choose a shorter --step, or check --arena."
        )
    # Each way of viewing costs seconds of simulation, so all animals share their gaps and how their arena was found.
    piece = PIECES[-1] if pieces == len(found) else min(PIECES, key=lambda size: abs(np.log(size * pieces / steps)))
    fitted = any(scene.tank.source == "fitted" for scene in scenes)
    return [
        _Animal(where, name, trail, Viewing(window, piece, fitted)) for where, name, trail, window in found
    ], skipped


def _judged(library: Library, viewings: list[Viewing], windows: list[pd.DataFrame]) -> list[tuple[np.ndarray, ...]]:
    """`Matcher.judge` for each animal. A forest is slow to ask even about one row, so like viewings go together."""
    judged: dict[int, tuple[np.ndarray, ...]] = {}
    for viewing in dict.fromkeys(viewings):
        alike = [i for i, own in enumerate(viewings) if own == viewing]
        ends = np.cumsum([len(windows[i]) for i in alike])[:-1]
        results = library.matcher(viewing).judge(np.vstack([windows[i] for i in alike]))
        judged |= dict(zip(alike, zip(*(np.split(each, ends, axis=-2) for each in results), strict=True), strict=True))
    return [judged[i] for i in range(len(windows))]


def _drawn_support(votes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(draws, candidates). Each takes one forest, which saw only some trials, and the windows with replacement."""
    forests, windows, _ = votes.shape
    return votes[rng.integers(forests, size=(DRAWS, 1)), rng.integers(windows, size=(DRAWS, windows))].mean(axis=1)


def _ranked(
    candidates: pd.Index, support: np.ndarray, draws: np.ndarray, distance: np.ndarray, p_fit: np.ndarray
) -> pd.DataFrame:
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    columns = {"candidate": candidates, "support": support, "low": low, "high": high, "distance": distance}
    table = pd.DataFrame(columns | {"p_fit": p_fit, "fits": p_fit >= FIT_LEVEL})
    table = table.sort_values(["support", "distance"], ascending=[False, True], ignore_index=True)
    table.insert(0, "rank", table.index + 1)
    return table.round(4)


def _verdict(ranking: pd.DataFrame) -> str:
    return next(iter(ranking["candidate"][ranking["fits"] & (ranking["support"] >= LEAST_SUPPORT)]), NONE_FITS)


def _compared(observed: pd.Series, matcher: Matcher) -> pd.DataFrame:
    """For each candidate and measure: its tracks' middle 95%, and the animals' value in their standard deviations."""
    long = matcher.simulated.rename_axis(columns="measure").stack().groupby(["candidate", "measure"], sort=False)
    table = pd.DataFrame({"low": long.quantile(0.025), "median": long.median(), "high": long.quantile(0.975)})
    table["animals"] = observed[table.index.get_level_values("measure")].to_numpy()
    table = table.assign(z=(table["animals"] - table["median"]) / (long.std() + 1e-3)).reset_index()
    table.loc[table["measure"].str.startswith("root "), ["low", "median", "high", "animals"]] **= 2  # easier to read
    return table.assign(measure=table["measure"].str.removeprefix("root "))

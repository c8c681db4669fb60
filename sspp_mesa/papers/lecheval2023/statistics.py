"""The statistics behind the paper's claims, in the paper's arena and in degrees.

`evidence_of` turns a run into arrays with a row a trial. Each statistic reads those, summed over some trials.
"""

import numpy as np
import pandas as pd

from sspp_mesa.analysis import turns
from sspp_mesa.analysis.angles import circular_mean
from sspp_mesa.analysis.arenas import DISTANCE_INPUTS, LARGER, SMALLER
from sspp_mesa.analysis.rules import RULE_BINS
from sspp_mesa.analysis.tables import FAR, NEAR, REACH, centres
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.papers.claims import Pooled
from sspp_mesa.reports.wall.measures import Measures

DISTANCE = centres(0, REACH, RULE_BINS[0])
ANGLE = centres(-180, 180, RULE_BINS[1])  # to the wall, and also of a signed turn
SIZE = centres(0, 180, RULE_BINS[1] // 2)
_SMALL_TURNS = centres(-turns.SMALL, turns.SMALL, turns.SMALL_BINS)
_CLOSE, _FACING, _ALL = DISTANCE < NEAR, np.abs(ANGLE) < 90, slice(None)
_ARENAS = (SMALLER, 1, LARGER)
_REFERENCE_PATHS = ("signed_turns", "small_turns", "far_field_noise")


def evidence_of(measures: Measures, whole: bool) -> dict[str, np.ndarray]:
    """Arrays with a row a trial. Unless `whole`, those that only the reference's claims need are left out.

    `measures` must keep its trials.
    """
    trials = measures.run.trials

    def rows(values: pd.Series, *shape: int) -> np.ndarray:
        return values.to_numpy().reshape(len(trials), *shape or (-1,))

    def sums(table: pd.DataFrame, **columns: pd.Series) -> dict[str, np.ndarray]:
        totals = pd.DataFrame(columns).groupby(table["trial"]).sum().reindex(trials, fill_value=0)
        return {name: totals[name].to_numpy(float) for name in columns}

    measures.measure_paths("presence", "turn_sizes", *(_REFERENCE_PATHS if whole else ()))
    evidence = {
        "trials": np.ones(len(trials)),
        "best": measures.run.late_history.groupby("trial")["best"].agg(lambda best: best.mean()),
        "rule": rows(_resultant(measures.by_trial("rule")), *RULE_BINS),
        "presence": rows(measures.by_trial("presence")["count"], *RULE_BINS),
        "sizes": rows(measures.by_trial("turn_sizes")["count"]),
    }
    if whole:
        noise, good, arenas = measures.paths("far_field_noise"), measures.good, measures.arenas
        noisy = turns.looks_like_noise(noise)
        good_rule, good_rules = np.zeros_like(evidence["rule"]), measures.by_trial("good_rule")
        at = np.searchsorted(trials, good_rules["trial"].unique())
        good_rule[at] = _resultant(good_rules).to_numpy().reshape(-1, *RULE_BINS)
        evidence["near"], evidence["far"] = rows(measures.by_trial("signed_turns")["count"], 2, -1).swapaxes(0, 1)
        evidence |= {"small": rows(measures.by_trial("small_turns")["count"]), "good_rule": good_rule}
        evidence |= sums(noise, left=noise["count"] * noise["left_share"], noisy=noisy, judged=noisy.notna())
        evidence |= sums(good, good=good["score"].notna(), resembling=good["resembles"])
        arenas = arenas.assign(edge_time=arenas["edge_share"] * arenas["lifetime"])
        for reading in DISTANCE_INPUTS:
            means = arenas[arenas["distance_input"] == reading].pivot_table(["lifetime", "edge_time"], "trial", "scale")
            evidence |= {f"{reading}_{name}": means[name][list(_ARENAS)] for name in ("lifetime", "edge_time")}
    return {name: np.asarray(values) * 1.0 for name, values in evidence.items()}


def _resultant(rule: pd.DataFrame) -> pd.Series:
    """The sum of the turns' unit vectors."""
    return rule["count"] * (1 - rule["spread"] ** 2 / 2) * np.exp(1j * rule["turn"])


def _away(run: Pooled, distances: np.ndarray | slice = _ALL, angles: np.ndarray | slice = _ALL) -> np.ndarray:
    """The mean rule at these distances and angles, signed so that positive is away from the wall."""
    return np.angle(run.rule[distances][:, angles], deg=True) * np.sign(ANGLE[angles])


def _within(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return (values > low) & (values < high)


def _share(counts: np.ndarray, where: np.ndarray) -> float:
    return counts[where].sum() / counts.sum()


def distance_effect(run: Pooled) -> float:
    turn = np.angle(run.rule)
    return np.degrees(np.abs(wrapped(turn - circular_mean(turn, axis=0))).mean())


def away_everywhere(run: Pooled) -> float:
    return (_away(run) > 0).mean()


def away_when_close(run: Pooled) -> float:
    return (_away(run, _CLOSE, _FACING) > 0).mean()


def reversals(run: Pooled, close: bool) -> float:
    """Of the mean rule's cells that turn away, everywhere or `close` to the wall, the share that turn by over 150°."""
    away = _away(run, _CLOSE, _FACING) if close else _away(run)
    return (away > 150).sum() / (away > 0).sum()


def antisymmetry(run: Pooled) -> float:
    turn = np.angle(run.rule[_CLOSE])
    return np.corrcoef(turn.ravel(), -turn[:, ::-1].ravel())[0, 1]


def attraction(run: Pooled) -> float:
    return (_away(run, _within(DISTANCE, NEAR, 2 * NEAR)) < 0).mean(axis=1).max()


def onset(run: Pooled, low: float, high: float) -> float:
    """How far from the wall, in px, the mean rule keeps on avoiding it, averaged over angles of these sizes.

    To avoid is to turn away by over 10°, or to make a U-turn of over 150° either way.
    """
    away = _away(run, angles=_within(np.abs(ANGLE), low, high))
    return np.logical_and.accumulate((away > 10) | (away < -150)).sum(axis=0).mean() * REACH / len(DISTANCE)


def u_turns(run: Pooled) -> float:
    return _share(run.sizes, SIZE > 160)


def mean_size(run: Pooled) -> float:
    return run.sizes @ SIZE / run.sizes.sum()


def peak(run: Pooled, at: tuple[float, float], *flanks: tuple[float, float]) -> float:
    """The density of turn sizes in one range, over that in the denser of its flanks."""
    density = [run.sizes[_within(SIZE, *ends)].mean() for ends in (at, *flanks)]
    return density[0] / max(density[1:])


def time_within(run: Pooled, low: float, high: float) -> float:
    return _share(run.presence, _within(DISTANCE, low, high))


def parallel_at_edge(run: Pooled) -> float:
    return _share(run.presence[DISTANCE < FAR].sum(axis=0), _within(np.abs(ANGLE), 45, 135))


def facing_when_close(run: Pooled) -> float:
    return _share(run.presence[_CLOSE].sum(axis=0), np.abs(ANGLE) < 45)


def mean_distance(run: Pooled) -> float:
    return run.presence.sum(axis=1) @ DISTANCE / run.presence.sum()


def favoured_angles(run: Pooled) -> float:
    counts = run.presence.sum(axis=0)
    return min(counts[_within(np.abs(ANGLE), low, low + 20)].mean() for low in (45, 120)) / counts.mean()


def close_turns(run: Pooled, over: float, among: float) -> float:
    """Of the signed turns near the wall that are over `among`, the share over `over`."""
    return run.near[over < ANGLE].sum() / run.near[among < ANGLE].sum()


def small_turns_lead(run: Pooled) -> float:
    small, *others = (run.far[_within(np.abs(ANGLE), low, low + 60)].sum() for low in (0, 60, 120))
    return small / max(others)


def gaussian_gap(run: Pooled) -> float:
    fit = turns.fit_counts(_SMALL_TURNS, run.small)
    return 1.0 if np.isnan(fit["sd"]) and np.isfinite(fit["gap"]) else fit["gap"]


def imbalance(run: Pooled) -> float:
    return abs(run.left / run.small.sum() - 0.5)


def spread_far_over_near(run: Pooled) -> float:
    spread = np.sqrt(2 * np.maximum(1 - np.abs(run.good_rule) / run.good, 0))
    return spread[DISTANCE > FAR].mean() / spread[_CLOSE][:, _FACING].mean()


def life_elsewhere(run: Pooled, reading: str, scale: float) -> float:
    lifetime = getattr(run, f"{reading}_lifetime")
    return lifetime[_ARENAS.index(scale)] / lifetime[_ARENAS.index(1)]


def edge_time_elsewhere(run: Pooled) -> float:
    return (run.rescaled_edge_time / run.rescaled_lifetime)[[0, -1]].min()


def best_score(run: Pooled) -> float:
    return run.best / run.trials

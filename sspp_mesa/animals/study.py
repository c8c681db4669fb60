"""A study: every animal's measures in real units, and the differences between treatments."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.treatments import compare_treatments
from sspp_mesa.animals.activity import Activity, check_options, measure_activity
from sspp_mesa.animals.measure import Measurement, measure_tracks, measured_at_once
from sspp_mesa.animals.neighbours import Neighbours, measure_neighbours
from sspp_mesa.animals.wall_bins import strengths_in_bins
from sspp_mesa.errors import InputError
from sspp_mesa.runs.display import summary_html
from sspp_mesa.tracks.cleaning import individual_rows
from sspp_mesa.tracks.loading import Recordings, Source, load_recordings, some_of
from sspp_mesa.tracks.scenes import LONGEST_STEP, SHORTEST_STEP, check_step
from sspp_mesa.tracks.sheet import read_sheet


@dataclass(frozen=True)
class Study:
    individuals: pd.DataFrame  # a row an animal
    bins: pd.DataFrame  # a row for each animal and bin of time
    comparisons: pd.DataFrame  # a row for each measure and pair of treatments
    notes: list[str]  # what could mislead
    activity: Activity
    measurement: Measurement  # the wall response of all animals together
    neighbours: Neighbours | None  # attraction and alignment, where there are groups

    def __repr__(self) -> str:
        return f"<{self.heading}>"

    def _repr_html_(self) -> str:
        table = self.comparisons if len(self.comparisons) else self.individuals
        return summary_html(self.heading, *self.notes, table=table)

    @property
    def heading(self) -> str:
        animals, groups = len(self.individuals), self.individuals["group"].nunique()
        treatments = self.individuals["treatment"].nunique() or 1
        return f"Study of {animals:,} animal(s) in {groups:,} tank(s) or recording(s), and {treatments} treatment(s)"


def measure_study(
    sheet: str | PathLike[str] | Sequence[Source],
    step: float | str = 0.1,
    bin_width: float | None = None,
    still: float | None = None,
    body_length: float | None = None,
    full: bool = False,
    **reading: Any,
) -> Study:
    """Measure the recordings that a sheet lists, or a list of files or frames, and compare their treatments.

    `step` may also be a length, such as "0.5cm". `bin_width` is in seconds, and `still` is the speed under which an
    animal keeps still, in cm a second where the scale is known. `reading` may have `fps`, `arena_cm`, `start`, `end`,
    `smooth` and `fill_gaps`. The rest is as for `measure_tracks`.
    """
    check_options(bin_width, still)
    length = _centimetres(step)
    share = None if length else check_step(step)
    sources = read_sheet(sheet, reading.get("encoding")) if isinstance(sheet, str | PathLike) else sheet
    recordings = load_recordings(sources, **reading)
    steps = _shares(recordings, length) if length else [share] * len(recordings.scenes)
    measurement = measure_tracks(recordings, float(np.median(np.array(steps))) if length else step, body_length, full)
    who = _names(recordings)

    def in_time() -> tuple[Activity, pd.Series]:
        activity = measure_activity(recordings, steps, bin_width, still)
        return activity, _strengths(measurement, activity, who["individual"])

    (activity, strengths), neighbours = measured_at_once(
        measurement.steps,
        in_time,
        lambda: measure_neighbours(recordings, measurement.steps, measurement.step, body_length),
    )
    animals = who.join(activity.animals)
    fitted = measurement.individuals.astype({"individual": str}).set_index("individual")
    animals = animals.join(fitted.drop(columns=animals.columns, errors="ignore"), "individual")
    if len(measurement.groups):
        tracked = measurement.groups[measurement.groups["kind"] == "tracked"].set_index("group")["polarisation"]
        animals["polarisation"] = tracked.reindex(
            [recordings.scenes[i].name for i in recordings.animals["scene"]]
        ).array
    bins = activity.bins.join(strengths, ["animal", "bin"])
    return Study(
        individuals=animals,
        bins=who.join(bins.drop(columns="bin").set_index("animal"), how="inner").reset_index(drop=True),
        comparisons=compare_treatments(animals, list(activity.units.measured_in(animals))),
        notes=_notes(recordings, animals, activity, steps),
        activity=activity,
        measurement=measurement,
        neighbours=neighbours,
    )


def _strengths(measurement: Measurement, activity: Activity, names: pd.Series) -> pd.Series:
    """`strengths_in_bins` of every animal that has a rule, by its number and the bin's."""
    scenes = measurement.recordings.scenes
    found: dict[tuple[int, int], float] = {}
    arenas = [scene.tank.in_model(scene.y_down).model_arena for scene in scenes]
    rows_of = measurement.clear.groupby("individual", observed=True).indices
    animals = ((scene, rows) for scene in scenes for rows in individual_rows(scene.tracks))
    for animal, (name, (scene, rows)) in enumerate(zip(names, animals, strict=True)):
        if rule := measurement.rules.get(name):
            turns = measurement.clear.iloc[rows_of[name]]
            bins = activity.bins_of(scene, rows, turns["frame"].to_numpy())
            found |= {(animal, number): value for number, value in strengths_in_bins(rule, turns, bins, arenas).items()}
    return pd.Series(found, pd.MultiIndex.from_tuples(list(found), names=["animal", "bin"]), float, "strength_deg")


def _centimetres(step: float | str) -> float | None:
    text = str(step).strip().lower()
    if not text.endswith("cm"):
        return None
    if not 0 < (length := pd.to_numeric(text[:-2].strip(), errors="coerce")) < np.inf:
        raise InputError(f'the step cannot be "{step}". Give a length above 0, such as 0.5cm.')
    return float(length)


def _shares(recordings: Recordings, length: float) -> list[float | None]:
    """A step of so many cm as a share of each arena's R."""
    shares: list[float | None] = []
    for scene, scale in zip(recordings.scenes, recordings.animals.groupby("scene")["cm_per_unit"].first(), strict=True):
        if np.isnan(radius := scale * scene.tank.radius):
            raise InputError(f"{scene.name}: a step in cm needs the arena's size. Give its arena_cm.")
        if not SHORTEST_STEP <= length / radius <= LONGEST_STEP:
            least, most = SHORTEST_STEP * radius, LONGEST_STEP * radius
            raise InputError(f"{scene.name}: the step cannot be {length:g}cm here. Give {least:.2g}cm to {most:.3g}cm.")
        shares.append(length / radius)
    return shares


def _names(recordings: Recordings) -> pd.DataFrame:
    """Each animal under the name that `measure_tracks` gives it."""
    animals, scenes = recordings.animals, np.array([scene.name for scene in recordings.scenes], object)
    names = animals["individual"] if len(scenes) == 1 else scenes[animals["scene"]] + ": " + animals["individual"]
    return animals.assign(individual=names)[["individual", "file", "treatment", "group"]]


def _notes(recordings: Recordings, animals: pd.DataFrame, activity: Activity, steps: list[float | None]) -> list[str]:
    units, notes = activity.units, []
    tracked = animals[f"tracked_{units.times}"]
    scaled = recordings.animals["cm_per_unit"]
    compared = animals["treatment"].nunique() > 1
    for rows, note in (
        (scaled.isna() & (units.length == "cm"), "no scale, so no distance or speed. Give arena and arena_cm."),
        (tracked.isna(), "no times, so no speed. Give fps."),
        (animals["near_wall_share"].isna() & compared, "no wall, so no part in comparisons near it. Give the arena."),
        (animals["treatment"].isna() & compared, "no treatment, so no part in the comparisons."),
    ):
        if len(files := animals["file"][rows].unique()):
            notes.append(f"{some_of(list(files))}: {note}")
    if compared and (left_out := recordings.files["too_still"].sum()):
        notes.append(f"{left_out} animal(s) moved too little to fit an arena to. Without them, all seem more active.")
    if compared and units.length != "cm":
        notes.append("Distances are in the files' units, and compare only if the camera never moved. Give arena_cm.")
    if compared and units.time != "s":
        notes.append("Times are in frames, and time still is not measured. Give fps.")
    if compared and tracked.min() < 0.9 * tracked.max():
        notes.append(
            f"The animals were tracked for {tracked.min():.4g} to {tracked.max():.4g} {units.times}, so compare "
            "speeds, not distances."
        )
    if compared and units.time == "s":
        rates = (activity.animals["positions"] / tracked.where(tracked > 0)).groupby(animals["treatment"]).median()
        if rates.max() > 1.2 * rates.min():
            notes.append(
                f'"{rates.idxmax()}" has {rates.max():.3g} positions a second and "{rates.idxmin()}" '
                f"{rates.min():.3g}. More positions give a longer path, which may pass for an effect on distance."
            )
    if compared and 0 < (unfitted := animals["strength_deg"].isna().sum()) < len(animals):
        notes.append(
            f"{unfitted} animal(s) have no strength, and no part in its comparison. They may be unlike the rest."
        )
    if compared and "polarisation" in animals:
        scene = recordings.animals["scene"]
        sizes = scene.map(scene.value_counts())[animals["polarisation"].notna()].groupby(animals["treatment"]).mean()
        if sizes.max() > 1.1 * sizes.min():
            notes.append("The treatments' groups differ in size, and a smaller group is more polarised by chance.")
    if steps[0] is not None and np.ptp(np.array(steps)) > 0.01 * steps[0]:
        notes.append("The step in cm serves turn_away_deg. The fits and pooled tables use its median share of R.")
    return notes

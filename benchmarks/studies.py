"""Comparisons of treatments on simulated studies: how often they show a difference, and how long they take.

python -m benchmarks.studies                    with no effect, and with a speed that is half as high again
python -m benchmarks.studies --recordings 40    time `sspp tracks --sheet`, at 20,000 positions a recording
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import run_command
from sspp_mesa.analysis.treatments import compare_treatments
from sspp_mesa.animals.sample_study import ARENA, simulate_tank
from sspp_mesa.animals.study import measure_study
from sspp_mesa.tracks.recording import Recording

STUDIES, TANKS = 1000, 300  # each study draws its tanks from those that were simulated


def measured_tanks(rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The animals of the usual tanks and of the faster ones, each with its tank's number; and the measures."""
    tanks = [Recording(simulate_tank(rng, 4, 3000, speed), str(speed)) for speed in (1, 1.5) for _ in range(TANKS)]
    study = measure_study(tanks, arena=ARENA, arena_cm=30, fps=25)
    animals = study.individuals.assign(group=pd.factorize(study.individuals["group"])[0] % TANKS)
    usual, faster = (own for _, own in animals.groupby("treatment"))
    return usual, faster, list(study.activity.units.compared)


def share_different(a: pd.DataFrame, b: pd.DataFrame, measures: list[str], tanks: int, by: str) -> pd.Series:
    rng, tables = np.random.default_rng(1), []
    for _ in range(STUDIES):
        first, second = rng.choice(TANKS, (2, tanks), replace=False)
        parts = a[a["group"].isin(first)].assign(treatment="a"), b[b["group"].isin(second)].assign(treatment="b")
        study = pd.concat(parts)
        tables.append(compare_treatments(study if by == "tank" else study.assign(group=study.index), measures))
    rows = pd.concat(tables)
    return rows["verdict"].isin(["higher", "lower"]).groupby(rows["measure"], sort=False).mean()


def error_rates() -> None:
    usual, faster, measures = measured_tanks(np.random.default_rng(0))
    cases = {f"no effect, {tanks} tanks each": (usual, tanks, "tank") for tanks in (3, 5, 10)}
    cases["no effect, 5 tanks each, animals taken as independent"] = (usual, 5, "animal")
    cases["speed × 1.5, 5 tanks each"] = (faster, 5, "tank")
    shares = {name: share_different(usual, other, measures, tanks, by) for name, (other, tanks, by) in cases.items()}
    print(pd.DataFrame(shares).T.to_string(float_format="{:.1%}".format))


def time_study(folder: Path, recordings: int) -> None:
    rng, files = np.random.default_rng(0), [f"{i}.csv" for i in range(recordings)]
    for file in files:
        simulate_tank(rng, 1, 20_000).to_csv(folder / file, index=False)
    sheet = {"file": files, "treatment": np.arange(recordings) % 2, "arena": ARENA, "arena_cm": 30, "fps": 25}
    pd.DataFrame(sheet).to_csv(folder / "sheet.csv", index=False)
    for use in ("cold", "warm"):
        seconds, peak = run_command("tracks", "--sheet", "sheet.csv", folder=folder, cache=folder / "cache")
        print(f"{recordings} recordings, {use}: {seconds:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--recordings", type=int)
    if recordings := parser.parse_args().recordings:
        with tempfile.TemporaryDirectory() as scratch:
            time_study(Path(scratch), recordings)
    else:
        error_rates()

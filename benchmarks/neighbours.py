"""Attraction and alignment, read from the noisy tracks of groups whose rule is known.

python -m benchmarks.neighbours      how often each is shown, and its strength
"""

import numpy as np
import pandas as pd

from sspp_mesa.animals.neighbours import measure_neighbours
from sspp_mesa.tracks.loading import load_recordings

ARENA = "circle:320,320,300"
FRAMES_A_STEP = 6  # of 0.1 R
RULES = {
    "independent": {},
    "attraction 10°": {"attraction": 10},
    "alignment 10°": {"alignment": 10},
    "both 10°": {"attraction": 10, "alignment": 10},
    "both 10°, 2 px of noise": {"attraction": 10, "alignment": 10, "noise": 2},
}


def tracked_groups(
    rng: np.random.Generator, groups: int, frames: int, attraction: float = 0, alignment: float = 0, noise: float = 0.5
) -> list[pd.DataFrame]:
    """Five fish in each tank, as a tracker saves them: y down, `noise` px on each axis, and one position in 200 lost.

    In a step of 0.1 R, a fish turns by `attraction` × sin(bearing) + `alignment` × sin(relative heading) degrees for
    its nearest neighbour, by 15° of noise, and away from a wall that is close.
    """
    shape = (groups, 5)
    here = 200 * np.sqrt(rng.random(shape)) * np.exp(2j * np.pi * rng.random(shape))
    heading, paths = np.exp(2j * np.pi * rng.random(shape)), np.empty((*shape, frames), complex)
    for frame in range(frames):
        paths[..., frame] = here
        nearest = (np.abs(here[:, None] - here[..., None]) + np.diag([np.inf] * 5)).argmin(axis=2)
        bearing = np.angle((np.take_along_axis(here, nearest, 1) - here) / heading)
        relative = np.angle(np.take_along_axis(heading, nearest, 1) / heading)
        away = 120 * np.sign(np.angle(heading / here)) * np.exp(-(((300 - np.abs(here)) / 30) ** 2))
        turn = (attraction * np.sin(bearing) + alignment * np.sin(relative) + away) / FRAMES_A_STEP
        heading = heading * np.exp(1j * np.radians(turn + rng.normal(0, 15 / np.sqrt(FRAMES_A_STEP), shape)))
        here = here + 30 / FRAMES_A_STEP * heading
        here *= np.minimum(300 / np.abs(here), 1)
    who, when = np.divmod(np.arange(5 * frames), frames)
    tables = []
    for path in paths.reshape(groups, -1):
        x, y = 320 + np.array([path.real, -path.imag]) + rng.normal(0, noise, (2, len(path)))
        tables.append(pd.DataFrame({"frame": when, "individual": who, "x": x, "y": y})[rng.random(len(path)) > 0.005])
    return tables


def main(groups: int = 100, frames: int = 9000) -> None:
    rows = {}
    for name, rule in RULES.items():
        tables = []
        for number, tracks in enumerate(tracked_groups(np.random.default_rng(0), groups, frames, **rule)):
            recordings = load_recordings(tracks, ARENA)
            steps = recordings.scenes[0].steps(0.1).assign(recording=0).astype({"recording": "category"})
            if found := measure_neighbours(recordings, steps, 0.1):
                tables.append(found.responses.query("kind == 'tracked'").assign(tank=number))
        rings = pd.concat(tables).dropna(subset="strength_deg")
        strength = rings[rings["distance_r"].isna()].groupby("part", sort=False)["strength_deg"].mean()
        shown = (rings["verdict"] != "none shown").groupby([rings["part"], rings["tank"]]).any().groupby("part").sum()
        rows[name] = {part: f"{mean:+.1f}°, shown in {shown[part]} of {len(tables)}" for part, mean in strength.items()}
    print(pd.DataFrame(rows).T.to_string())


if __name__ == "__main__":
    main()

import numpy as np
import pandas as pd
from click.testing import CliRunner
from pytest import approx

from benchmarks.neighbours import ARENA, tracked_groups
from sspp_mesa.animals.study import measure_study
from sspp_mesa.cli.main import main


def tank(frames=6000, **rule):
    return tracked_groups(np.random.default_rng(0), 1, frames, **rule)[0]


def means(responses):
    return responses[responses.filter(like="distance").iloc[:, 0].isna()].set_index(["name", "part"])


def test_the_command_recovers_a_known_rule_from_a_noisy_file_beside_the_evolved_groups(tmp_path):
    tank(attraction=10).to_csv(tmp_path / "a.csv", index=False)
    arguments = ["tracks", str(tmp_path / "a.csv"), "--arena", ARENA, "--out", str(tmp_path / "out")]
    assert "partners: attracted" in CliRunner().invoke(main, arguments, catch_exceptions=False).output
    found = means(pd.read_csv(tmp_path / "out/neighbours.csv"))
    assert found.loc["all animals", "strength_deg"].tolist() == approx([10, 0], abs=2)
    assert found.xs("alignment", level="part")["verdict"].to_dict() == {
        "all animals": "none shown",
        "hunter": "aligns",
        "safe": "none shown",
    }
    cells = pd.read_csv(tmp_path / "out/neighbour_maps.csv").query("kind == 'tracked' and part == 'attraction'")
    cells = cells[cells["turns"] >= 100]
    assert np.corrcoef(cells["turn_deg"], np.sin(np.radians(cells["angle_deg"])))[0, 1] > 0.9
    assert (tmp_path / "out/neighbours.pdf").exists()


def test_alignment_is_found_in_bodies_and_in_a_file_of_every_other_frame():
    tracks = tank(alignment=10).query("frame % 2 == 0")
    responses = measure_study([tracks], arena=ARENA, body_length=15).neighbours.responses
    assert means(responses).loc["all animals", "verdict"].tolist() == ["none shown", "aligns"]
    assert 10 < responses.query("kind == 'tracked'")["distance_bodies"].max() < 30  # the tank is 40 across


def test_animals_that_only_share_a_tank_show_nothing():
    responses = measure_study([tank()], arena=ARENA).neighbours.responses
    assert set(responses.query("kind == 'tracked'")["verdict"]) == {"none shown"}


def test_tracking_noise_does_not_pass_for_alignment_in_fish_that_only_move_in_parallel():
    who, frame = np.divmod(np.arange(12_000), 3000)
    path = 150 * np.exp(1j * frame / 30) + 25j * who + np.random.default_rng(0).normal(0, 1.5, (12_000, 2)) @ [1, 1j]
    tracks = pd.DataFrame({"frame": frame, "individual": who, "x": path.real + 320, "y": path.imag + 320})
    found = means(measure_study([tracks], arena=ARENA).neighbours.responses)
    assert abs(found.loc[("all animals", "alignment"), "strength_deg"]) < 15


def test_a_short_recording_has_no_maps():
    assert measure_study([tank(300)], arena=ARENA).neighbours is None

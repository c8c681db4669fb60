import shutil

import numpy as np
import pytest

import sspp_mesa as sspp
from sspp_mesa.evolution.loop import generation_starts
from sspp_mesa.models.table import problem_of
from sspp_mesa.runs.evolve import evolve_all
from sspp_mesa.runs.storing import default_folder, save_run
from tests.same_run import assert_same_run


def interrupt_at(count):
    def progress(now):
        if now.done == count:
            raise KeyboardInterrupt

    return progress


def test_evolution_improves_the_population():
    history = sspp.evolve(sspp.preset("reference", population=500, generations=12, max_steps=1000)).history
    assert history["mean"].iloc[-1] > 5 * history["mean"].iloc[0]
    assert history.centre_mean.iloc[-1] > 5 * history.centre_mean.iloc[0]


def test_the_history_is_what_the_champion_and_population_score(tiny):
    run = sspp.evolve(tiny)
    row, starts = run.history.iloc[-1], generation_starts(tiny, problem_of(tiny), trial=1, generation=3)
    scores = sspp.evaluate(tiny, run.population(1), starts).score.sum(axis=1)
    assert (row.best, row["mean"], row.worst) == (scores.max(), scores.mean(), scores.min())
    assert sspp.evaluate(tiny, run.champions(1)[-1], starts[0]).score.sum() == row.best
    assert sspp.evaluate(tiny, run.champions(1)[-1], [300, 300, 0]).score.item() == row.centre
    assert starts[0, :, 2].tolist() == [0, -np.pi, -np.pi / 2, np.pi / 2]
    assert any(np.array_equal(run.champion(1), late) for late in run.champions(1))


def test_starts_are_shared_and_new_each_generation_unless_each_agent_has_its_own(tiny):
    def places(experiment, generation):
        return set(generation_starts(experiment, problem_of(experiment), 0, generation)[..., 0].ravel())

    assert len(places(tiny, 0) | places(tiny, 1)) == 8
    assert len(places(tiny.replace(own_starts=True), 0)) == 200


def test_results_do_not_depend_on_workers_or_on_being_stored(tiny, tmp_path):
    experiment = tiny.replace(population=333, own_starts=True)
    assert_same_run(sspp.evolve(experiment, workers=1), sspp.evolve(experiment, tmp_path / "run", workers=3))


def test_a_trial_is_the_same_whatever_trials_is_and_trials_and_seeds_differ(tiny):
    one, three = sspp.evolve(tiny.replace(trials=1)), sspp.evolve(tiny.replace(trials=3))
    assert np.array_equal(one.champions(0), three.champions(0))
    others = [three.population(1), three.population(2), sspp.evolve(tiny.replace(seed=4)).population(0)]
    assert len({population.tobytes() for population in [one.population(0), *others]}) == 4


@pytest.mark.parametrize("population", [1, 2, 37])
@pytest.mark.parametrize("selection", ["roulette", "literal", "rank", "tournament"])
def test_odd_populations_work(tiny, population, selection):
    run = sspp.evolve(tiny.replace(population=population, selection=selection, sampling="hypercube", turn_penalty=9))
    assert run.population(1).shape == (population, 13)
    assert np.isfinite(run.history.to_numpy()).all()


@pytest.mark.parametrize("count", range(1, 9))
def test_an_interrupted_run_keeps_every_generation_and_resumes_exactly(tiny, tmp_path, count):
    with pytest.raises(KeyboardInterrupt):
        sspp.evolve(tiny, tmp_path, progress=interrupt_at(count))
    assert len(sspp.open_run(tmp_path).history) >= count
    assert_same_run(sspp.evolve(tiny, tmp_path), sspp.evolve(tiny))


def test_more_generations_and_trials_extend_a_run_exactly(tiny, tmp_path):
    sspp.evolve(tiny, tmp_path)
    larger, seen = tiny.replace(generations=7, trials=3), []
    assert_same_run(sspp.evolve(larger, tmp_path, progress=seen.append), sspp.evolve(larger))
    assert [now.done for now in seen] == list(range(9, 22))
    assert sspp.open_run(tmp_path).experiment == larger


def test_the_default_folder_ignores_only_generations_and_trials(tiny):
    assert default_folder(tiny) == default_folder(tiny.replace(generations=9, trials=9))
    assert default_folder(tiny) != default_folder(tiny.replace(speed=49))
    assert default_folder(tiny.replace(name="../é <b>")).name.startswith("é-b-")


def test_a_run_in_memory_can_be_saved_once(tiny, tmp_path):
    run = sspp.evolve(tiny)
    assert_same_run(save_run(run, tmp_path / "kept"), run)
    with pytest.raises(sspp.InputError, match="already holds a run"):
        save_run(run, tmp_path / "kept")


def test_a_run_starts_from_an_earlier_population_and_outlives_it(tiny, tmp_path):
    earlier = sspp.evolve(tiny, tmp_path / "earlier")
    later = tiny.replace(start_from=str(tmp_path / "earlier"), speed=20, generations=1, sampling="hypercube")
    first = sspp.evolve(later, tmp_path / "later")
    assert sorted(first.population(1).tolist()) == sorted(earlier.population(1).tolist())
    picked = sspp.evolve(later.replace(start_trials=[1]))
    assert sorted(picked.population(0).tolist()) == sorted(earlier.population(1).tolist())
    with pytest.raises(sspp.InputError, match="hidden = 3, not 4"):
        sspp.evolve(later.replace(hidden=4))
    with pytest.raises(sspp.InputError, match="angle_input = front, not behind, so its genes would mean"):
        sspp.evolve(later.replace(angle_input="behind"))
    larger = later.replace(generations=3, trials=3)
    uninterrupted = sspp.evolve(larger)
    shutil.rmtree(tmp_path / "earlier")
    assert_same_run(sspp.evolve(larger, tmp_path / "later"), uninterrupted)


def test_experiments_are_interleaved_by_trial(tiny):
    seen = []
    evolve_all([(tiny.replace(name=name, generations=1), None) for name in "ab"], workers=1, progress=seen.append)
    assert [(now.state.trial, now.experiment.name) for now in seen] == [(0, "a"), (0, "b"), (1, "a"), (1, "b")]


def test_a_population_that_cannot_fit_is_refused_before_any_folder_is_made(tmp_path):
    with pytest.raises(sspp.InputError, match=r"population = 100,000,000 needs about .* GB"):
        sspp.evolve(sspp.preset("reference", population=10**8, hidden=32), tmp_path / "run")
    assert not (tmp_path / "run").exists()

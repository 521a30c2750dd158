from dataclasses import replace

import pytest

import morphogen as mg
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding
from morphogen.evaluation.evaluator import LocalEvaluator
from morphogen.neat.individual import Individual
from morphogen.neat.population import Population, initial_state
from morphogen.physics import engines
from morphogen.runs.champion import choose_champion
from morphogen.runs.generation import score_generation, training_physics
from tests.support import contents, tiny


class Watched(LocalEvaluator):
    def __init__(self):
        super().__init__(0)
        self.jobs = []

    def run(self, jobs):
        jobs = list(jobs)
        self.jobs += jobs
        return super().run(jobs)


def test_twins_share_one_trial_and_get_the_scores_that_they_would_have_had():
    def scored(reuse):
        experiment = tiny({"selection.reuse_scores": reuse})
        encoding = DevelopmentalEncoding(experiment.encoding, experiment.mutation, experiment.founders)
        population = Population(encoding, experiment.population, initial_state(experiment.population, 0))
        founders = population.ask()
        population._asked = [replace(each, genome=founders[each.id % 4].genome) for each in founders]
        showings = score_generation(population, experiment, evaluator := Watched())
        return {identity: showing.outcome.fitness for identity, showing in showings.items()}, evaluator.jobs

    (shared, few), (apart, many) = scored(True), scored(False)
    assert shared == apart
    assert (len(few), len(many)) == (4, 10)
    sizes = [len(job.body.parts) for job in many]
    assert sizes == sorted(sizes, reverse=True) != sorted(sizes)


def test_a_race_finds_the_same_clear_winner_in_half_the_trials(finished_run):
    runner = mg.load_robot("champion-flat").genome.genes
    contenders = [*map(finished_run.individual, range(7)), Individual(99, 0, runner)]

    def finals(race):
        settings = {"selection.race_finals": race, "selection.final_trials": 8, "encoding.max_links": 25}
        champion = choose_champion(contenders, tiny(settings | {"physics.engine": "mujoco"}), evaluator := Watched())
        return champion, len(evaluator.jobs)

    (raced, few), (full, many) = finals(True), finals(False)
    assert raced == full
    assert raced.individual == 99
    assert many - few == 8 * 8 - (8 * 2 + 4 * 2 + 2 * 4)


def test_generations_can_take_turns_in_both_engines():
    experiment = tiny({"selection.both_engines": True}, generations=2)
    assert [training_physics(experiment, turn).engine for turn in range(3)] == ["pybullet", "mujoco", "pybullet"]
    both, one = (mg.evolve(each, workers=0).summary()["history"] for each in (experiment, tiny(generations=2)))
    assert both[0] == one[0]
    assert both[1]["mean"] != one[1]["mean"]


def test_a_run_in_mujoco_repeats_at_any_worker_count_and_across_a_stop():
    experiment = tiny({"physics.engine": "mujoco", "task.duration": 1.2}, generations=5)
    stopped = mg.evolve(experiment.changed({"generations": 2}), "stopped", workers=2)
    assert contents(mg.resume(stopped, 5, workers=0).folder) == contents(mg.evolve(experiment, workers=2).folder)


@pytest.mark.parametrize("settings", [{"physics.engine": "mujoco"}, {"selection.both_engines": True}])
def test_a_missing_engine_is_named_before_anything_is_written(monkeypatch, tmp_path, settings):
    monkeypatch.setattr(engines, "installed_engines", lambda: {"pybullet": "3"})
    with pytest.raises(mg.InputError, match=r"pip install \"morphogen\[mujoco\]\""):
        mg.evolve(tiny(settings), "run")
    assert not list(tmp_path.iterdir())

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morphogen as mg
from morphogen.encodings.network import Link, NetworkEncoding, NetworkSettings, weight_matrix
from morphogen.neat.alignment import Lineup, separation
from morphogen.neat.markings import Markings
from morphogen.studies import duel_board as board
from morphogen.studies.duel import load_levels, share_won
from morphogen.studies.problem import scores_across
from tests.support import TINY

SEEDS = st.integers(0, 2**32)


def genomes(seed, count, **network):
    encoding = NetworkEncoding(12, 3, NetworkSettings(recurrent=True, add_node=0.3, **network), 1000)
    rng, markings = np.random.default_rng(seed), Markings()
    found = [encoding.found(markings, rng) for _ in range(count)]
    for _ in range(5):
        found = [encoding.mutate(genome, markings, rng)[0] for genome in found]
    return encoding, found


def plain_game(networks, food, steps):
    """The rules as the manual gives them, one robot at a time. Returns each one's x, y and energy."""
    robots, food = [[100.0, 300.0, math.pi, 0.0], [500.0, 300.0, 0.0, 0.0]], [tuple(piece) for piece in food]
    signals = [np.zeros(network.shape[1]) for network in networks]
    for _ in range(steps):
        for own, other, values, network in zip(robots, robots[::-1], signals, networks, strict=True):
            x, y, heading, energy = own
            values[:13] = [0] * 10 + [100 / (100 + min(x, y, 600 - x, 600 - y)), (energy - other[3]) / 1000, 1]
            for first, (there_x, there_y) in [*((0, piece) for piece in food), (5, other[:2])]:
                sector = first + round((math.atan2(there_y - y, there_x - x) - heading) / math.radians(72)) % 5
                values[sector] = max(values[sector], 100 / (100 + math.hypot(there_x - x, there_y - y)))
            for neuron, row in enumerate(network, 13):
                drive = np.clip(row @ values, -3, 3)
                values[neuron] = drive * (27 + drive**2) / (27 + 9 * drive**2)
        for own, values in zip(robots, signals, strict=True):
            left, right, forward = (values[-3:] + 1) / 2
            own[2] += 0.24 * (left - right)
            own[:2] = np.clip(own[:2] + 1.33 * forward * np.array([math.cos(own[2]), math.sin(own[2])]), 0, 600)
            own[3] += (
                500 * sum(math.dist(own[:2], each) < 20 for each in food) - 1.33 * forward - 0.24 * abs(left - right)
            )
        food = [piece for piece in food if all(math.dist(own[:2], piece) >= 20 for own in robots)]
    return np.array(robots)[:, [0, 1, 3]]


def seeker(first_sector, speed=3.0):
    """It turns toward what those five sensors see."""
    network = np.zeros((3, 16))
    network[0, first_sector : first_sector + 5], network[2, 12] = (0, 9, 9, -9, -9), speed
    network[1, :13] = -network[0, :13]
    return network


@settings(max_examples=10)
@given(SEEDS)
def test_the_compiled_game_follows_the_rules(seed):
    networks = [weight_matrix(genome) / 4 for genome in genomes(seed, 2)[1]]
    layout = board.VARIED[seed % 144] + np.float32([3, 7])
    # Each starts with the other on the very edge between two sectors, so those two have to count alike.
    for network in networks:
        network[:, 7:9] = network[:, 7:8]
    _, film = board.filmed(*networks, layout)
    assert film.robots[14][:, [0, 1, 4]] == pytest.approx(plain_game(networks, layout, 15), abs=0.2)


def test_food_gives_energy_moving_costs_it_and_the_stronger_wins():
    idle, forager, hunter = seeker(0, speed=-3.0), seeker(0), seeker(5)
    _, film = board.filmed(forager, idle, board.TRAINING[0])
    eaten = 9 - film.uneaten[-1].sum()
    assert eaten >= 2
    assert 500 * eaten - 1.6 * len(film.robots) < film.robots[-1, 0, 4] < 500 * eaten - 1.3 * len(film.robots)
    far_away = np.full((1, 2), 590, np.float32)
    assert [board.filmed(*pair, far_away)[0] for pair in ((hunter, idle), (idle, hunter))] == [-1, 1]
    assert board.filmed(hunter, idle, np.float32([(90, 300), (110, 300)]))[0] == 1


def test_a_game_does_not_depend_on_those_beside_it():
    networks = [weight_matrix(genome) for genome in genomes(1, 6)[1]] + [seeker(0), seeker(5), seeker(5, 1.0)]
    games = np.random.default_rng(0).integers((9, 9, 144), size=(150, 3))
    results = board.play(networks, games, board.VARIED)
    assert set(results) == {-1, 0, 1}
    alone = [board.filmed(networks[a], networks[b], board.VARIED[layout])[0] for a, b, layout in games[::3]]
    assert alone == results[::3].tolist()
    assert share_won(networks[6], networks[7]) == 1 - share_won(networks[7], networks[6]) != 0.5


@settings(max_examples=15)
@given(SEEDS)
def test_a_lineup_measures_what_alignment_does(seed):
    encoding, found = genomes(seed, 5, hidden=1, remove_link=0.3)
    measured = np.transpose(Lineup(found, encoding.values).separations(2))
    assert measured == pytest.approx(np.array([separation(each, found[2], encoding.difference) for each in found]))


@given(st.integers(1, 40), st.sampled_from([2, 16, 64]))
def test_across_runs_each_meets_all_others_or_as_many_as_the_rest_do(runs, most):
    played = []

    def play(pairs):
        played.extend(pairs)
        return [(float(a > b), float(b > a)) for a, b in pairs]

    scores = scores_across(runs, most, play, 0.5)
    assert np.bincount(np.array(played, int).ravel(), minlength=runs).tolist() == [min(runs - 1, most)] * runs
    assert np.mean(scores) == pytest.approx(0.5)


def test_the_study_grows_keeps_and_shrinks_networks_and_scores_them_across_runs():
    small = {"seeds": 2, "evaluations": 120, "population.size": 10, "coevolution.dominance_trials": 16}
    summary = mg.compare("duel", "duel", settings=small, workers=0)
    assert [each["name"] for each in summary["conditions"]] == ["complexifying", "fixed-topology", "simplifying"]
    scores = [run["score"] for each in summary["conditions"] for run in each["runs"]]
    assert (np.mean(scores), len(set(scores)) > 1) == (pytest.approx(0.5), True)
    assert {test["measure"] for test in summary["comparisons"]} == {"score", "dominance"}
    for condition, (fewest, most) in zip(summary["conditions"], ((39, 50), (144, 144), (365, 375)), strict=True):
        levels = load_levels(Path("duel/runs", condition["name"], "seed0"))
        assert len(levels) == condition["runs"][0]["measures"]["dominance"]
        assert all(fewest <= sum(isinstance(gene, Link) for gene in each.genome) <= most for each in levels)
        weights = [weight_matrix(each.genome) for each in levels]
        assert all(share_won(later, each, 16) > 0.5 for n, later in enumerate(weights) for each in weights[:n])
    assert Path("duel/study.html").read_text().count('aria-label="A duel"') == 2


def test_a_study_cannot_mix_a_contest_with_another_task():
    Path("s.toml").write_text('evaluations = 80\n[[conditions]]\nname = "a"\n[[conditions]]\nname = "b"\ntask = "cube"')
    with pytest.raises(mg.InputError, match="one kind of task"):
        mg.compare("s.toml", "s", workers=0)


def test_creatures_of_a_contest_are_scored_against_each_other():
    brief = TINY | {"population.size": 4, "coevolution.dominance_trials": 1, "selection.verify_trials": 0}
    lines = "\n".join(f"{key} = {value}" for key, value in brief.items())
    Path("s.toml").write_text(f'seeds = 2\nevaluations = 8\n[[conditions]]\nname = "a"\ntask.name = "cube"\n{lines}')
    (condition,) = mg.compare("s.toml", "s", workers=0)["conditions"]
    first, second = (run["score"] for run in condition["runs"])
    assert first != second
    assert first + second == pytest.approx(2, abs=0.02)
    assert first != mg.Run("s/runs/a/seed0").summary()["champion"]["fitness"]

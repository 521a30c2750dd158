"""The paper's robot duel as a study's problem: two populations of networks coevolve."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product, takewhile
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar, Self

import numpy as np

from morphogen.creature.geometry import Floats
from morphogen.encodings.network import NetworkEncoding, NetworkGenome, NetworkSettings, weight_matrix
from morphogen.evaluation.evaluator import Evaluator
from morphogen.files import check_format, read_json
from morphogen.neat.coevolution import CoevolutionSettings, Rivalry
from morphogen.neat.individual import Individual
from morphogen.neat.population import Population, initial_state
from morphogen.outputs import store_files
from morphogen.progress import tracked
from morphogen.schema import from_data, merge, to_data
from morphogen.seeds import Stream, random_stream
from morphogen.studies.networks import size_of
from morphogen.studies.problem import PlainProblem, Result, Runs, scores_across

LEVELS_FILE, LEVELS_FORMAT = "levels.json", 1
_MOST_GENES = 1000
_MOST_RIVALS, _MOST_HIERARCHIES = 64, 16
_PUBLISHED = {
    "population": {"size": 256, "species": 10, "threshold": 3.0, "unmatched_weight": 1.0, "difference_weight": 2.0},
    "coevolution": {"champions": 4, "hall_of_fame": 8, "dominance_trials": 144},
    "network": {"add_node": 0.01, "add_link": 0.1, "recurrent": True},
}

Network = Individual[NetworkGenome]


@dataclass(frozen=True)
class Level:
    """A champion that beat all earlier levels of its run."""

    generation: int
    genome: NetworkGenome


class Duel(PlainProblem):
    """The score is the share of the points that a run's highest level takes from those of the other runs."""

    progress: ClassVar[str] = "level of dominance"
    compared: ClassVar[tuple[str, ...]] = ("dominance",)

    coevolution: CoevolutionSettings = CoevolutionSettings()
    network: NetworkSettings = NetworkSettings()

    @classmethod
    def of(cls, changes: Mapping[str, Any], source: object) -> Self:
        return super().of(merge(_PUBLISHED, changes), source)

    @property
    def size(self) -> int:
        return 2 * self.population.size

    @property
    def is_contest(self) -> bool:
        return True

    def run(self, seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
        # Imported here, as loading the compiler takes a second.
        from morphogen.studies.duel_board import INPUTS, OUTPUTS

        encoding = NetworkEncoding(INPUTS, OUTPUTS, self.network, _MOST_GENES)
        rng, rivalry, curve = random_stream(seed, Stream.OPPONENTS), Rivalry[NetworkGenome](), []
        states = (initial_state(self.population, int(own)) for own in rng.integers(2**63, size=2))
        # Far apart, the ids of the two populations never meet.
        sides = [
            Population(encoding, self.population, replace(s, next_individual=n << 48)) for n, s in enumerate(states)
        ]
        for _ in range(generations):
            for own, other in (sides, sides[::-1]):
                members = own.ask()
                opponents = rivalry.opponents(other.state.species, self.coevolution, rng)
                wins = _wins(members, opponents or other.ask()[: self.coevolution.champions])
                own.tell(wins, afresh=True)
                rivalry.crown(members[wins.index(max(wins))])
            west, east = (hall[-1] for hall in rivalry.halls)
            rivalry.challenge(east if self._beats(east, west) else west, self._beats)
            curve.append(float(len(rivalry.levels)))
        levels = [to_data(Level(level.born, level.genome)) for level in rivalry.levels]
        store_files({folder / LEVELS_FILE: json.dumps({"format": LEVELS_FORMAT, "levels": levels})})
        measures = {"dominance": curve[-1], **size_of(rivalry.levels[-1].genome)}
        return Result(seed, None, generations * self.size, None, tuple(curve), measures)

    def _beats(self, challenger: Network, holder: Network) -> bool:
        return (
            share_won(weight_matrix(challenger.genome), weight_matrix(holder.genome), self.coevolution.dominance_trials)
            > 0.5
        )

    def play_across(self, runs: Runs, evaluator: Evaluator) -> list[Result]:
        ladders = [[weight_matrix(level.genome) for level in load_levels(run.place)] for run in runs]
        standards = [number for number, run in enumerate(runs) if run.condition == runs[0].condition][
            :_MOST_HIERARCHIES
        ]

        def shares(pairs: Sequence[tuple[int, int]]) -> list[tuple[float, float]]:
            return [(won := share_won(ladders[a][-1], ladders[b][-1]), 1 - won) for a, b in pairs]

        results = []
        for number, score in enumerate(
            tracked(scores_across(len(runs), _MOST_RIVALS, shares, 0.5), "champions", len(runs))
        ):
            climbed = [_climbed(ladders[number][-1], ladders[other]) for other in standards if other != number]
            result = runs[number].result
            measures = result.measures | ({"hierarchy_beaten": fmean(climbed)} if climbed else {})
            results.append(replace(result, score=score, measures=measures))
        return results


def _wins(members: Sequence[Network], opponents: Sequence[Network]) -> list[float]:
    """Each meets each opponent from both sides."""
    from morphogen.studies.duel_board import TRAINING, play

    networks = [weight_matrix(each.genome) for each in (*members, *opponents)]
    theirs, own = np.divmod(np.arange(len(opponents) * len(members)), len(members))
    games = np.column_stack([own, len(members) + theirs, 0 * own])
    as_west, as_east = (play(networks, each, TRAINING) for each in (games, games[:, [1, 0, 2]]))
    return np.bincount(own, (as_west > 0) * 1.0 + (as_east < 0)).tolist()  # type: ignore[no-any-return]


def share_won(first: Floats, second: Floats, trials: int = 144) -> float:
    """Over that many of the layouts of food, evenly spread, from both sides. A draw counts a half."""
    from morphogen.studies.duel_board import VARIED, play

    layouts = np.unique(np.linspace(0, len(VARIED) - 1, trials).round().astype(int))
    games = np.array([(side, 1 - side, layout) for side, layout in product((0, 1), layouts.tolist())])
    leads = play([first, second], games, VARIED) * (1 - 2 * games[:, 0])
    return float(leads.mean() + 1) / 2


def _climbed(champion: Floats, ladder: Sequence[Floats]) -> float:
    """The share of another run's levels that it beats, from the lowest up to the first that it does not."""
    return sum(1 for _ in takewhile(lambda level: share_won(champion, level) > 0.5, ladder)) / len(ladder)


def load_levels(place: Path) -> list[Level]:
    data = read_json(path := place / LEVELS_FILE)
    check_format(data.get("format", LEVELS_FORMAT), LEVELS_FORMAT, path)
    return from_data(list[Level], data.get("levels"), path, "levels")

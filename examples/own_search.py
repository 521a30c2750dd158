"""A search of your own: keep the best few, and fill the generation with their mutants.

morphogen evolve --plugin examples/own_search.py --set search.kind=hill-climb --set search.climbers=2
"""

from pydantic import Field

import morphogen as mg


@mg.search("hill-climb")
class HillClimb:
    class Settings(mg.SearchSettings):
        climbers: int = Field(default=3, ge=1)

    def __init__(self, settings, genomes):
        self.settings = settings
        self.best = []

    def ask(self, size, rng):
        if not self.best:
            return [mg.Birth() for _ in range(size)]
        # The climbers are asked for again, so that each one's fitness becomes a mean over more trials.
        climbers = self.best[: size // 2]
        parents = [climbers[rng.integers(len(climbers))] for _ in range(size - len(climbers))]
        return [*climbers, *(mg.Birth([parent]) for parent in parents)]

    def tell(self, results):
        ranked = sorted((result.individual for result in results), key=lambda each: each.standing, reverse=True)
        self.best = ranked[: self.settings.climbers]

    def contenders(self):
        return self.best

    def state(self):
        return {"best": self.best}

    def restore(self, state):
        self.best = state["best"]


if __name__ == "__main__":
    mg.check_search("hill-climb")
    experiment = mg.Experiment(generations=10, population={"size": 20}, search={"kind": "hill-climb"})
    run = mg.evolve(experiment, on_generation=lambda latest: print(latest.generation, latest.best))
    print(run, run.summary()["champion"]["fitness"])

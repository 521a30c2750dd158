"""An encoding of your own: a chain of segments, each with a pair of legs and a gene to itself.

morphogen evolve --plugin examples/own_encoding.py --set encoding.kind=chain --set encoding.growth=0.1
"""

import math
from dataclasses import dataclass, replace

import morphogen as mg

RANGES = {"leg": (0.1, 0.28), "droop": (0.2, 1.2), "hinge": (-math.pi, math.pi), "lag": (-math.pi, math.pi)}
SEGMENT_LENGTH, SEGMENT_RADIUS, LEG_RADIUS = 0.25, 0.04, 0.03


@dataclass(frozen=True)
class Segment:
    marking: int  # with this, crossover and species come for free
    leg: float
    droop: float
    hinge: float
    lag: float
    source: int | None = None  # the gene that it was copied from


@mg.encoding("chain")
class Chain:
    genome_type = tuple[Segment, ...]

    class Settings(mg.EncodingSettings):
        growth: float = 0.05  # the chance that a child gains a segment

    def __init__(self, settings):
        self.settings = settings

    def found(self, markings, rng):
        traits = {name: rng.uniform(*span) for name, span in RANGES.items()}
        return tuple(Segment(markings.issue(("founder", place)), **traits) for place in range(2))

    def mutate(self, genome, markings, rng):
        if rng.random() < self.settings.growth and 3 * (len(genome) + 1) <= self.settings.max_links:
            tail = genome[-1]
            copy = replace(tail, marking=markings.issue(("copy", tail.marking)), source=tail.marking)
            return (*genome, copy), [mg.Mutation("duplicate", (copy.marking,), (tail.marking,))]
        place, name = rng.integers(len(genome)), rng.choice(list(RANGES))
        low, high = RANGES[name]
        value = getattr(genome[place], name) + rng.normal(0, 0.15 * (high - low))
        changed = replace(genome[place], **{name: min(max(value, low), high)})
        return (*genome[:place], changed, *genome[place + 1 :]), [mg.Mutation("perturb", (changed.marking,))]

    def develop(self, genome):
        limit, torque = self.settings.joint_limit, self.settings.limb_strength * math.pi * LEG_RADIUS**2
        parts, neurons, connections, phase = [], [], [], 0.0
        for place, gene in enumerate(genome):
            name, front = f"segment{place}", -place * SEGMENT_LENGTH
            spine = mg.Joint(f"segment{place - 1}", (0, 0, 1), limit, torque) if place else None
            ends = (front, 0, 0), (front - SEGMENT_LENGTH, 0, 0)
            parts.append(mg.Part(name, *ends, SEGMENT_RADIUS, spine, trunk=True, gene=gene.marking))
            phase += gene.lag
            for side, sign in (("left", 1), ("right", -1)):
                hip = (front - SEGMENT_LENGTH / 2, sign * SEGMENT_RADIUS, 0)
                foot = (hip[0], hip[1] + sign * gene.leg * math.cos(gene.droop), -gene.leg * math.sin(gene.droop))
                joint = mg.Joint(name, (sign * math.cos(gene.hinge), 0, sign * math.sin(gene.hinge)), limit, torque)
                parts.append(mg.Part(f"{side}{place}", hip, foot, LEG_RADIUS, joint, gene=gene.marking))
                neurons.append(mg.Neuron(f"{side}{place}/motor"))
                connections.append(mg.Connection("rhythm", neurons[-1].name, 0.8, phase + (sign < 0) * math.pi))
        return mg.Creature(mg.Body(parts, self.settings.density), mg.Controller(2.0, neurons, connections))


if __name__ == "__main__":
    mg.check_encoding("chain")
    run = mg.evolve(mg.Experiment(generations=10, population={"size": 30}, encoding={"kind": "chain"}))
    print(run, mg.describe(run))

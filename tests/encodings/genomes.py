"""Genomes for tests: a written one, evolved ones and arbitrary ones."""

from dataclasses import replace
from typing import get_args

import numpy as np
from hypothesis import strategies as st

from morphogen.creature.robot import Inviable
from morphogen.encodings.developmental.condition import Condition
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding
from morphogen.encodings.developmental.genes import Cell, Gene, Limb, Relation, Rhythm, Segment, Sense, Synapse
from morphogen.encodings.developmental.settings import FounderSettings, MutationSettings
from morphogen.encodings.settings import EncodingSettings
from morphogen.neat.markings import Markings

SETTINGS = EncodingSettings(max_links=60)
RESTLESS = MutationSettings(
    shift_condition=0.1,
    add_random=0.2,
    connect=0.2,
    add_neuron=0.1,
    change_digits=0.1,
    delete=0.02,
    duplicate_cluster=0.1,
    asymmetry=True,
)
LEG = Limb(length=0.15, radius=0.02, sweep=0.0, droop=0.5, hinge=0.0, twist=1.5)
HEXAPOD = (
    Gene(1, Condition(trunk=(0.0, 3 / 8)), Segment(length=0.25, radius=0.04, hinge=0.0)),
    Gene(2, Condition(depth=(0.0, 0.6)), LEG),
    Gene(3, Condition(), Rhythm(frequency=1.5, trunk_lag=1.0, depth_lag=0.25, side_lag=3.0)),
    Gene(4, Condition(), Cell(0, bias=0.0, time_constant=0.05)),
    Gene(5, Condition(depth=(0.2, 1.0)), Synapse("self", "rhythm", 0, weight=1.0)),
)


@st.composite
def evolved(draw):
    rng, markings = np.random.default_rng(draw(st.integers(0, 2**32))), Markings()
    encoding = DevelopmentalEncoding(SETTINGS, RESTLESS, FounderSettings())
    genome = encoding.found(markings, rng)
    for _ in range(draw(st.integers(0, 25))):
        markings.start_generation()
        genome, _ = encoding.mutate(genome, markings, rng)
    return genome


_number = st.floats(-4, 4)
_slot = st.integers(0, 2)
_interval = st.just((0.0, 1.0)) | st.tuples(st.floats(0, 1), st.floats(0, 1)).map(lambda ends: tuple(sorted(ends)))
_effect = st.one_of(
    st.builds(Segment, _number, _number, _number),
    st.builds(Limb, *[_number] * 6, st.integers(1, 3), _number),
    st.builds(Rhythm, *[_number] * 4),
    st.builds(Cell, _slot, _number, _number),
    st.builds(
        Synapse,
        st.sampled_from(get_args(Relation)),
        st.sampled_from(get_args(Sense)) | _slot,
        _slot,
        _number,
        _number,
        st.booleans(),
    ),
)
_additions = st.lists(st.tuples(st.builds(Condition, *[_interval] * 4), _effect), max_size=12)


@st.composite
def arbitrary(draw):
    extra = tuple(Gene(10 + index, *gene) for index, gene in enumerate(draw(_additions)))
    return draw(st.sampled_from([HEXAPOD, HEXAPOD[:1], ()])) + extra


def genomes():
    return (evolved() | arbitrary()).filter(len)


def phenotype(creature):
    """All of a creature but the record of which gene made what."""
    if isinstance(creature, Inviable):
        return creature
    groups = creature.body.parts, creature.controller.neurons, creature.controller.connections
    return creature.controller.frequency, [[replace(item, gene=None) for item in group] for group in groups]

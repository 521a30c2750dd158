"""NEAT for any genome whose genes carry historical markings."""

from morphogen.neat.encoding import Encoding, Mutation
from morphogen.neat.markings import Markings
from morphogen.neat.population import Population, initial_state
from morphogen.neat.settings import PopulationSettings

__all__ = ["Encoding", "Markings", "Mutation", "Population", "PopulationSettings", "initial_state"]

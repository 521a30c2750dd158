"""The report's plots, as matplotlib figures."""

from morphogen.reporting.behaviour import controller, gait
from morphogen.reporting.genealogy import BODY_KINDS, BRAIN_KINDS, gene_tree
from morphogen.reporting.history import complexity, fitness, species

__all__ = ["BODY_KINDS", "BRAIN_KINDS", "complexity", "controller", "fitness", "gait", "gene_tree", "species"]

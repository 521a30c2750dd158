"""The report's plots, as matplotlib figures."""

from morphogen.views.plots.behaviour import controller, gait
from morphogen.views.plots.genealogy import BODY_KINDS, BRAIN_KINDS, gene_tree
from morphogen.views.plots.history import complexity, fitness, species

__all__ = ["BODY_KINDS", "BRAIN_KINDS", "complexity", "controller", "fitness", "gait", "gene_tree", "species"]

"""The report's plots, as matplotlib figures."""

from morphogen.views.plots.behaviour import controller, gait
from morphogen.views.plots.genealogy import BODY_KINDS, BRAIN_KINDS, gene_tree
from morphogen.views.plots.history import complexity, fitness, species
from morphogen.views.plots.map import elites

__all__ = ["BODY_KINDS", "BRAIN_KINDS", "complexity", "controller", "elites", "fitness", "gait", "gene_tree", "species"]

"""Genomes, and how each kind mutates and grows into a creature."""

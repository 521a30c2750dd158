"""Terrains, goals, objectives and the episode."""

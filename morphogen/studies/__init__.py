"""Comparing ways to search, over many seeds and at equal cost."""

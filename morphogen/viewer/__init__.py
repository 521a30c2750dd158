"""Watching creatures."""

"""Watching creatures live."""

"""Pictures and films, with no display."""

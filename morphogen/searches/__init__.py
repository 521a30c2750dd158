"""Searches: who is scored next. They know no encoding and no task."""

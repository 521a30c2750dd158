"""Scoring creatures, in this process or on workers."""

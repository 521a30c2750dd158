"""Seeing creatures and runs."""

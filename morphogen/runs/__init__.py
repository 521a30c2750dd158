"""Runs: their settings, the generation loop, the store and the champion."""

"""Experiments: settings, the generation loop, resuming, and choosing the champion."""

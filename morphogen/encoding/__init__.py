"""Encodings for the NEAT core: a developmental one for creatures, and a plain neural network."""

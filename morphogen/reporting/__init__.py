"""Plots, the 3D player, and the report that holds them."""

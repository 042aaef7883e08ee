"""Plots, and the player."""

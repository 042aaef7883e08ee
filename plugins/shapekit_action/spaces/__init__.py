"""Spaces of poses and shapes, each with a distance, a mean and a log map."""

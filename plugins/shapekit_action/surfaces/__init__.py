"""Mesh sequences: tracking, and the joints of people."""

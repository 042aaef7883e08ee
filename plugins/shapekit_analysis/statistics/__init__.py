"""Statistics of shapes that correspond."""

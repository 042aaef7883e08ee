"""Where two shapes differ."""

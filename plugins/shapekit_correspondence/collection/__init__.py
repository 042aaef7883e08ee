"""Match a whole folder."""

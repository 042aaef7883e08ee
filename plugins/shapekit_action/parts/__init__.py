"""What the recognizers are built from."""

"""The recognizers that need torch."""

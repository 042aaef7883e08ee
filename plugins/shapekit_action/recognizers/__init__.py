"""The recognizers. `options.py` lists them; the other modules hold their estimators."""

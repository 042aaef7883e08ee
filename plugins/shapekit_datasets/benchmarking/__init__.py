"""Score matchers, descriptors and other tools' maps against a dataset's ground truth."""

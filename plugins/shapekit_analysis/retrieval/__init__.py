"""Recognition and search by global descriptors."""

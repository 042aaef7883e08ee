"""What `shapekit.load`, `shapekit.describe` and `shapekit.match` do."""

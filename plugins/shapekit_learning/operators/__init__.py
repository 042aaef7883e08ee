"""What networks need of a mesh, as NumPy arrays. Every function takes a `maps.Proxy`."""

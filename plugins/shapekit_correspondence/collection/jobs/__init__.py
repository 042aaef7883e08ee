"""Steps that run on any workers, and only once. Nothing here knows of meshes."""

"""Embeddings, Mapper graphs and conformal maps."""

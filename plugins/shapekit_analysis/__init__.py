"""Statistics, retrieval and structure of shapes."""

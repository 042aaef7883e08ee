"""How the shipped model is made: synthetic people and creatures, and the training on them."""

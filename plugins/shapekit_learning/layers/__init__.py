"""The networks' torch modules. Only training and running a network import these."""

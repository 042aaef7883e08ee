"""The built-in networks' options. Their torch modules are in `layers`."""

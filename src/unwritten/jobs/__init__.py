"""One module for each command: each wires methods to the project."""

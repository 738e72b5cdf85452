"""The nodes that choose the tests and keep their results."""

"""Makes the bundled town and its picture: `python -m tools.midtown`, from the project's root."""

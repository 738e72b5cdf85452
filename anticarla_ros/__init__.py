"""anticarla finds the conditions under which a driving stack fails."""

__version__ = "0.1.0"

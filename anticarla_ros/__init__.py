"""anticarla finds the conditions under which a driving stack fails."""

from anticarla_ros import aliases

__version__ = "0.1.0"

aliases.install()

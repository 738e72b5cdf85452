"""anticarla finds the conditions under which a driving stack fails."""

from anticarla_ros import aliases

__version__ = "0.2.0"

aliases.install()

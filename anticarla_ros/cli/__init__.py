"""The `anticarla` command."""

from anticarla_ros.cli.app import main

__all__ = ["main"]

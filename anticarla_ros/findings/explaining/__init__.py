"""From a campaign's failures to modes, each with its simplest scene and its cause."""

from anticarla_ros.findings.explaining.stages import explain

__all__ = ["explain"]

"""Judging a drive from its ground truth: infractions, scores and the margin."""

from anticarla_ros.scoring.profiles import PROFILES, Profile, load_profile
from anticarla_ros.scoring.settings import SETTINGS, Setting

__all__ = ["PROFILES", "SETTINGS", "Profile", "Setting", "load_profile"]

"""Judging a drive from its ground truth: infractions, scores and the margin."""

from anticarla_ros.scoring.profiles import PROFILES, Profile, load_profile
from anticarla_ros.scoring.scorer import Scorer, with_stack_crash
from anticarla_ros.scoring.settings import SETTINGS, Setting

__all__ = ["PROFILES", "SETTINGS", "Profile", "Scorer", "Setting", "load_profile", "with_stack_crash"]

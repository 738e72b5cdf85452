"""Judging a drive from its ground truth: infractions, scores and the margin."""

from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.profiles import PROFILES, Profile, load_profile
from anticarla_ros.scoring.scorer import Scorer, with_stack_crash
from anticarla_ros.scoring.settings import INFRACTION_KINDS, SETTINGS, InfractionKind, Setting, describe_kind
from anticarla_ros.scoring.situation import Situation

__all__ = [
    "INFRACTION_KINDS",
    "PROFILES",
    "SETTINGS",
    "Criterion",
    "InfractionKind",
    "Profile",
    "Scorer",
    "ScoringContext",
    "Setting",
    "Situation",
    "Violation",
    "describe_kind",
    "load_profile",
    "with_stack_crash",
]

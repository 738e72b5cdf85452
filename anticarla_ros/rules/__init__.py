"""Driving rules: reading them, verifying them, settling their conflicts, and following them through a drive."""

from anticarla_ros.rules.artefacts import write_artefacts, write_files
from anticarla_ros.rules.constraint import Constraint, Situation
from anticarla_ros.rules.detect import verify
from anticarla_ros.rules.evaluate import Activity, Evaluator
from anticarla_ros.rules.explain import as_json, as_text, describe, new_findings, read_baseline
from anticarla_ros.rules.monitor import RuleMonitor
from anticarla_ros.rules.parser import load_rules, read_rules
from anticarla_ros.rules.resolution import Policy, Resolution, resolve
from anticarla_ros.rules.review import Review, review
from anticarla_ros.rules.rule import Rule, RuleSet
from anticarla_ros.rules.verdict import Conflict, Inconsistency, Verdict
from anticarla_ros.signals.situation import KMH_PER_MPS, MEASURED_VARIABLES, SituationBuilder, weather_situation

__all__ = [
    "KMH_PER_MPS",
    "MEASURED_VARIABLES",
    "Activity",
    "Conflict",
    "Constraint",
    "Evaluator",
    "Inconsistency",
    "Policy",
    "Resolution",
    "Review",
    "Rule",
    "RuleMonitor",
    "RuleSet",
    "Situation",
    "SituationBuilder",
    "Verdict",
    "as_json",
    "as_text",
    "describe",
    "load_rules",
    "new_findings",
    "read_baseline",
    "read_rules",
    "resolve",
    "review",
    "verify",
    "weather_situation",
    "write_artefacts",
    "write_files",
]

"""From failed tests to findings."""

from anticarla_ros.findings.amendment import amended_setup
from anticarla_ros.findings.comparison import Comparison, Tally, compare
from anticarla_ros.findings.explaining import explain
from anticarla_ros.findings.explanation import Explanation, Mode, load_explanation
from anticarla_ros.findings.extra_tests import Budget, Workers
from anticarla_ros.findings.groups import group_failures, modes_of
from anticarla_ros.findings.regression import Standing, Verdict, gate, regress
from anticarla_ros.findings.replaying import TOLERANCE, Replay, replay
from anticarla_ros.findings.report import reporting, write_report
from anticarla_ros.findings.suites import campaign_suite, file_suite
from anticarla_ros.model.wording import counted

__all__ = [
    "TOLERANCE",
    "Budget",
    "Comparison",
    "Explanation",
    "Mode",
    "Replay",
    "Standing",
    "Tally",
    "Verdict",
    "Workers",
    "amended_setup",
    "campaign_suite",
    "compare",
    "counted",
    "explain",
    "file_suite",
    "gate",
    "group_failures",
    "load_explanation",
    "modes_of",
    "regress",
    "replay",
    "reporting",
    "write_report",
]

"""A campaign's rows in other programs' formats."""

from collections.abc import Callable
from typing import TextIO

from anticarla_ros.campaign import Store
from anticarla_ros.findings.exports.junit import Case, write_cases, write_junit
from anticarla_ros.findings.exports.leaderboard import write_leaderboard
from anticarla_ros.findings.exports.rows import describe_failure, row_of, write_csv, write_json
from anticarla_ros.findings.exports.traces import write_traces

FORMATS: dict[str, Callable[[Store, TextIO], None]] = {
    "csv": write_csv,
    "json": write_json,
    "junit": write_junit,
    "leaderboard": write_leaderboard,
    "traces": write_traces,
}

__all__ = ["FORMATS", "Case", "describe_failure", "row_of", "write_cases", "write_traces"]

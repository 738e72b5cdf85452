"""The tests as the table, the scatter and the curve of failures need them."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from anticarla_ros.findings.exports.rows import describe_events, describe_failure
from anticarla_ros.model import Choice, Parameter, Record, Status

Item = TypeVar("Item")

MOST_ROWS = 5000
_CURVE_POINTS = 1000
_LONGEST_CELL = 200  # characters
_FIGURES = {
    "test_score": "test score",
    "driving_score": "driving score",
    "route_completion": "completion",
    "margin": "margin",
    "min_ttc": "least TTC",
    "min_distance": "least distance",
    "max_deceleration": "hardest braking",
    "impact_speed": "impact speed",
}
_UNITS = {"min_ttc": "s", "min_distance": "m", "max_deceleration": "m/s²", "impact_speed": "m/s"}


def table_of(parameters: Sequence[Parameter], records: Sequence[Record], modes: Mapping[int, int]) -> dict[str, Any]:
    """`modes` has the number of each failed test's mode. A row's figures and values follow those columns."""
    return {
        "figures": [{"name": name, "unit": _UNITS.get(key, "")} for key, name in _FIGURES.items()],
        "parameters": [_column(parameter) for parameter in parameters],
        "rows": [_row(record, parameters, modes.get(record.test)) for record in listed(records)],
    }


def listed(records: Sequence[Record]) -> list[Record]:
    """At most `MOST_ROWS`. The rarer outcomes choose first, so that a few failures are never thinned away."""
    groups = sorted(([r for r in records if r.result.status is status] for status in Status), key=len)
    kept: list[Record] = []
    for done, group in enumerate(groups):
        kept += thinned(group, (MOST_ROWS - len(kept)) // (len(groups) - done))
    return sorted(kept, key=lambda record: record.test)


def failure_curve(records: Sequence[Record]) -> list[tuple[int, int]]:
    """The failures so far, at tests where that number rises, and at both ends."""
    failed = [record.test for record in records if record.result.status is Status.FAILED]
    steps = [(test, count) for count, test in enumerate(failed, 1)]
    return [(0, 0), *thinned(steps, _CURVE_POINTS), (records[-1].test if records else 0, len(failed))]


def _column(parameter: Parameter) -> dict[str, Any]:
    options = parameter.distribution.options if isinstance(parameter.distribution, Choice) else None
    return {"name": parameter.name, "unit": parameter.unit, "options": options and list(map(_short, options))}


def _row(record: Record, parameters: Sequence[Parameter], mode: int | None) -> dict[str, Any]:
    result = record.result
    return {
        "test": record.test,
        "status": result.status.value,
        "mode": mode,
        "what": "; ".join(filter(None, (result.error or describe_failure(result), describe_events(result))))[
            :_LONGEST_CELL
        ],
        "figures": [_short(getattr(result, name)) for name in _FIGURES],
        "values": [_short(record.values[parameter.name]) for parameter in parameters],
    }


def _short(value: object) -> object:
    return float(f"{value:.5g}") if isinstance(value, float) else value


def thinned(items: Sequence[Item], most: int) -> list[Item]:
    """Evenly spaced, so that every stage of a search is still seen."""
    count = min(len(items), most)
    return [items[index * len(items) // count] for index in range(count)]

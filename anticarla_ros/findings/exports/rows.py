"""One row a test, as JSON or CSV. Both are streamed, so memory does not grow with the campaign."""

import csv
import json
from collections.abc import Callable
from operator import attrgetter
from typing import Any, TextIO

from anticarla_ros.campaign import Store
from anticarla_ros.model import FaultReport, HazardReport, Record, Result
from anticarla_ros.model.result import GUARD_NOTICE

_FIGURES = ("test_score", "driving_score", "route_completion", "margin", "simulated_seconds", "wall_seconds")
_MEASURES = ("min_ttc", "min_distance", "max_deceleration", "impact_speed")
_FORMAT_1_KEYS = ("kind", "time", "x", "y", "at_fault", "detail", "other")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def row_of(record: Record, scenario: str = "") -> dict[str, Any]:
    result = record.result
    return {
        "test": record.test,
        "seed": record.seed,
        "status": result.status.value,
        "values": dict(record.values),
        **{name: getattr(result, name) for name in _FIGURES},
        "infractions": _infractions(result),
        "error": result.error,
        "mode": result.mode,
        "ending": result.ending,
        "hazards": [_with_known_time(hazard) for hazard in result.hazards],
        "faults": [_with_known_time(fault) for fault in result.faults],
        "rule_conflicts": [vars(conflict) for conflict in result.rule_conflicts],
        "missed_deadlines": result.missed_deadlines,
        "scenario": scenario,
        **{name: getattr(result, name) for name in _MEASURES},
        "worst_mode": result.worst_mode,
        "set_apart": result.set_apart,
        "invalid_commands": result.invalid_commands,
        "actors": [vars(actor) for actor in result.actors],
        "events": [vars(event) for event in result.events],
        "expectations": [vars(expectation) for expectation in result.expectations],
        "close_call": result.close_call and vars(result.close_call),
        "rules": [vars(rule) for rule in result.rules],
        "guard": result.guard and {**vars(result.guard), "notice": GUARD_NOTICE},
    }


def _with_known_time(part: HazardReport | FaultReport) -> dict[str, Any]:
    """A test that was stored in format 1 keeps the keys that it had then."""
    return {key: value for key, value in vars(part).items() if value is not None}


def _infractions(result: Result) -> list[dict[str, Any]]:
    """Those of a test that was stored in format 1 have only the keys that they had then."""
    rows = [vars(found) for found in result.infractions]
    if rows and result.worst is None and not any(row[key] for row in rows for key in row.keys() - _FORMAT_1_KEYS):
        return [{key: row[key] for key in _FORMAT_1_KEYS} for row in rows]
    return rows


def describe_failure(result: Result) -> str:
    """Each infraction, as in `red_light at 4.2 s`. The worst comes first, and the rest in order of time."""
    infractions = list(result.infractions)
    if result.worst:
        infractions.insert(0, infractions.pop(result.worst))
    return "; ".join(
        f"{found.mode if found.name else found.kind} at {found.time:.1f} s{'' if found.at_fault else ' (not at fault)'}"
        for found in infractions
    )


def write_json(store: Store, out: TextIO) -> None:
    out.write("[")
    out.writelines(
        f"{',' if index else ''}\n{json.dumps(row_of(record, store.scenario_name(record.test)))}"
        for index, record in enumerate(store.records())
    )
    out.write("\n]\n")


def write_csv(store: Store, out: TextIO) -> None:
    """A column for each parameter of any scenario. A cell is empty where the test's own scenario has no such one."""
    if store.plan.is_suite:
        parameters = list({each.name: None for own in store.scenarios.values() for each in own.space.parameters})
    else:
        parameters = list(first.values) if (first := next(store.records(), None)) else []
    writer = csv.writer(out)
    writer.writerow(map(as_text, ("test", "seed", "status", *parameters, *_COLUMNS, "scenario")))
    for record in store.records():
        result = record.result
        cells = (
            *(record.test, record.seed, result.status.value),
            *(record.values.get(name) for name in parameters),
            *[cell(result) for cell in _COLUMNS.values()],
            store.scenario_name(record.test),
        )
        writer.writerow(map(as_text, cells))


def _unfit(result: Result) -> str:
    groups = (result.hazards, result.actors, result.events)
    return "; ".join([f"{part.name}: {part.unfit}" for parts in groups for part in parts if part.unfit])


def _fired(result: Result) -> str:
    groups = (result.hazards, result.events, result.faults)
    return "; ".join([part.name for parts in groups for part in parts if part.fired])


def describe_events(result: Result) -> str:
    """As in `dash at 2.15 s; halt never fired`."""
    return "; ".join(
        [f"{event.name} {'never fired' if event.time is None else f'at {event.time:g} s'}" for event in result.events]
    )


def _fields(*names: str) -> dict[str, Callable[[Result], object]]:
    return {name: attrgetter(name) for name in names}


_COLUMNS: dict[str, Callable[[Result], object]] = {
    **_fields(*_FIGURES, "mode", "ending"),
    "infractions": describe_failure,
    "fired": _fired,
    "unavoidable": lambda result: "; ".join([hazard.name for hazard in result.hazards if not hazard.avoidable]),
    "unfit": _unfit,
    "rule_conflicts": lambda result: "; ".join([" and ".join(conflict.names) for conflict in result.rule_conflicts]),
    **_fields("missed_deadlines", "error", *_MEASURES, "worst_mode", "invalid_commands"),
    "events": describe_events,
    "expectations": lambda result: "; ".join([f"{found.name} {found.verdict}" for found in result.expectations]),
    "broken_rules": lambda result: "; ".join([f"{rule.name}: {rule.broken}" for rule in result.broken_rules]),
    "ground_truth_guard_interventions": lambda result: result.guard and result.guard.interventions,
}
"""New columns come last, so that the older ones keep their places."""


def as_text(cell: object) -> object:
    """Keeps a spreadsheet from running the user's text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell

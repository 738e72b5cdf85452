"""One row a test, as JSON or CSV. Both are streamed, so memory does not grow with the campaign."""

import csv
import json
from typing import Any, TextIO

from anticarla_ros.campaign import Store
from anticarla_ros.model import Record, Result

_FIGURES = ("test_score", "driving_score", "route_completion", "margin", "simulated_seconds", "wall_seconds")
_FORMAT_1_KEYS = ("kind", "time", "x", "y", "at_fault", "detail", "other")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def row_of(record: Record) -> dict[str, Any]:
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
        "hazards": [vars(hazard) for hazard in result.hazards],
        "faults": [vars(fault) for fault in result.faults],
        "rule_conflicts": [vars(conflict) for conflict in result.rule_conflicts],
        "missed_deadlines": result.missed_deadlines,
    }


def _infractions(result: Result) -> list[dict[str, Any]]:
    """Those of a test that was stored in format 1 have only the keys that they had then."""
    rows = [vars(found) for found in result.infractions]
    if result.worst is None and not any(row[key] for row in rows for key in row.keys() - _FORMAT_1_KEYS):
        return [{key: row[key] for key in _FORMAT_1_KEYS} for row in rows]
    return rows


def describe_failure(result: Result) -> str:
    """Each infraction, as in `red_light at 4.2 s`."""
    return "; ".join(
        f"{found.kind} at {found.time:.1f} s{'' if found.at_fault else ' (not at fault)'}"
        for found in result.infractions
    )


def write_json(store: Store, out: TextIO) -> None:
    out.write("[")
    out.writelines(
        f"{',' if index else ''}\n{json.dumps(row_of(record))}" for index, record in enumerate(store.records())
    )
    out.write("\n]\n")


def write_csv(store: Store, out: TextIO) -> None:
    """A column for each parameter."""
    first = next(store.records(), None)
    parameters = list(first.values) if first else []
    writer = csv.writer(out)
    lists = ("infractions", "fired", "unavoidable", "unfit", "rule_conflicts")
    header = ("test", "seed", "status", *parameters, *_FIGURES, "mode", "ending", *lists, "missed_deadlines", "error")
    writer.writerow(map(_as_text, header))
    for record in store.records():
        result = record.result
        cells = (
            *(record.test, record.seed, result.status.value),
            *(record.values[name] for name in parameters),
            *(getattr(result, name) for name in _FIGURES),
            *(result.mode, result.ending, describe_failure(result)),
            "; ".join([*(h.name for h in result.hazards if h.fired), *(f.name for f in result.faults if f.fired)]),
            "; ".join(hazard.name for hazard in result.hazards if not hazard.avoidable),
            "; ".join(f"{hazard.name}: {hazard.unfit}" for hazard in result.hazards if hazard.unfit),
            "; ".join(" and ".join(conflict.names) for conflict in result.rule_conflicts),
            *(result.missed_deadlines, result.error),
        )
        writer.writerow(map(_as_text, cells))


def _as_text(cell: object) -> object:
    """Keeps a spreadsheet from running the user's text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell

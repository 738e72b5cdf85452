"""The tests as the table, the plots and a test's own view need them."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from anticarla_ros.campaign import Store
from anticarla_ros.findings.report import phrases
from anticarla_ros.findings.report.attachments import links_by_test
from anticarla_ros.model import Choice, Parameter, Record, Status
from anticarla_ros.rules import KMH_PER_MPS

Item = TypeVar("Item")

MOST_ROWS = 20_000
_CURVE_POINTS = 1000
_LONGEST_CELL = 200  # characters
_LONGEST_FACT = 2000  # characters; an error may quote a stack's whole log


class Figure(NamedTuple):
    name: str
    unit: str
    meaning: str
    scale: float = 1.0


MARGIN = "How much room a pass had left: 1 is nowhere near an infraction, and 0 is about to fail."
FIGURES = {
    "margin": Figure("margin", "", f"{MARGIN} A failure has minus its test score."),
    "impact_speed": Figure("impact speed", "km/h", "How fast the two bodies closed.", KMH_PER_MPS),
    "test_score": Figure("test score", "", "The sum of the weights of the infractions at fault. Above 0 is a failure."),
    "driving_score": Figure("driving score", "", "The Leaderboard's: completion times penalties. 100 is best."),
    "route_completion": Figure("completion", "%", "The share of the route that was driven."),
    "min_ttc": Figure("least TTC", "s", "The shortest time to collision with any road user."),
    "min_distance": Figure("least distance", "m", "The shortest way from the ego's body to any road user's."),
    "max_deceleration": Figure("hardest braking", "m/s²", "The ego's greatest deceleration."),
}


def table_of(
    store: Store, records: Sequence[Record], findings: Mapping[int, str], notes: Mapping[int, str]
) -> dict[str, Any]:
    """`findings` has the key of each failed test's finding. A figure that no test has is left out."""
    figures = {key: each for key, each in FIGURES.items() if any(getattr(r.result, key) is not None for r in records)}
    places = {name: place for place, name in enumerate(dict.fromkeys(store.scenario_name(r.test) for r in records))}
    parameters = [store.scenarios[name].space.parameters for name in places]
    links, rows = links_by_test(store.folder), []
    for record in records:
        result, place = record.result, places[store.scenario_name(record.test)]
        facts = [("Regression", notes[record.test])] if record.test in notes else []
        rows.append(
            {
                "test": record.test,
                "status": result.status.value,
                "scenario": place,
                "finding": findings.get(record.test),
                "what": phrases.summary(result)[:_LONGEST_CELL],
                "figures": [_figure(getattr(result, key), each.scale) for key, each in figures.items()],
                "values": [_short(record.values.get(parameter.name)) for parameter in parameters[place]],
                "seed": record.seed,
                "facts": [*facts, *((label, text[:_LONGEST_FACT]) for label, text in phrases.facts_of(result))],
                "links": links.get(record.test, []),
            }
        )
    return {
        "figures": [figure._asdict() for figure in figures.values()],
        "scenarios": [
            {"name": name, "parameters": list(map(_column, own)), "isVariation": store.scenarios[name].has_story_file}
            for name, own in zip(places, parameters, strict=True)
        ],
        "rows": rows,
    }


def listed(records: Sequence[Record], named: Collection[int] = ()) -> list[Record]:
    """About `MOST_ROWS`, and all that are `named`. The rarer outcomes choose first, so that a few failures stay."""
    groups = sorted(([r for r in records if r.result.status is status] for status in Status), key=len)
    kept: set[int] = set()
    for done, group in enumerate(groups):
        kept.update(record.test for record in thinned(group, (MOST_ROWS - len(kept)) // (len(groups) - done)))
    kept.update(named)
    return [record for record in records if record.test in kept]


def failure_curve(records: Sequence[Record]) -> list[tuple[int, int]]:
    """The failures so far, at tests where that number rises, and at both ends."""
    failed = [record.test for record in records if record.result.status is Status.FAILED]
    steps = [(test, count) for count, test in enumerate(failed, 1)]
    return [(0, 0), *thinned(steps, _CURVE_POINTS), (records[-1].test if records else 0, len(failed))]


def _column(parameter: Parameter) -> dict[str, Any]:
    options = parameter.distribution.options if isinstance(parameter.distribution, Choice) else None
    return {"name": parameter.name, "unit": parameter.unit, "options": options and list(map(_short, options))}


def _figure(value: float | None, scale: float) -> object:
    return None if value is None else _short(float(value * scale))


def _short(value: object) -> object:
    if isinstance(value, float):
        return float(f"{value:.5g}") if math.isfinite(value) else None
    return value


def thinned(items: Sequence[Item], most: int) -> list[Item]:
    """Evenly spaced, so that every stage of a search is still seen."""
    count = min(len(items), most)
    return [items[index * len(items) // count] for index in range(count)]

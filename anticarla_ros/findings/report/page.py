"""Gathers the parts of a report, and fills the template with them."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from anticarla_ros.campaign import Store, probability
from anticarla_ros.campaign.overview import tally_scenarios
from anticarla_ros.findings.explanation import Mode, load_explanation
from anticarla_ros.findings.groups import modes_of
from anticarla_ros.findings.regression import Standing, load_verdicts
from anticarla_ros.findings.repairs import load_repair
from anticarla_ros.findings.report import diversity, importance, infractions, phrases, players, rows
from anticarla_ros.findings.report.coverage import measure_coverage
from anticarla_ros.findings.report.packing import pack
from anticarla_ros.findings.report.remarks import collect_remarks, tally_requirements
from anticarla_ros.findings.report.rule_book import rule_book_of
from anticarla_ros.findings.report.streets import Atlas
from anticarla_ros.findings.report.verdict import is_adaptive, meaning_of_share, verdict_on, verdict_on_regression
from anticarla_ros.findings.wording import threshold_rows
from anticarla_ros.model import Infraction, Record, Status, Trial
from anticarla_ros.model.result import GUARD_NOTICE
from anticarla_ros.model.wording import counted

MOST_LISTED_EXCUSES = 200
CLOSEST_CALLS = 10
_PACKAGE = "anticarla_ros.findings.report"
_SCRIPTS = (
    "basics",
    "charts",
    "scatter",
    "map",
    "grid",
    "table",
    "top_view",
    "time_plot",
    "player",
    "test_view",
    "start",
)
_STYLES = ("theme", "page", "tables", "player")
_COLOURS = 8


@dataclass(frozen=True)
class Finding:
    """A mode, or a group of failures that `explain` has not examined. Only a mode has a number."""

    key: str
    number: int | None
    colour: str
    mode: Mode
    example: Record | None
    """None where no test of the campaign failed in this way."""


def render(store: Store) -> str:
    environment = Environment(
        loader=PackageLoader(_PACKAGE, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "counted": counted,
        "zip": zip,
        "shell": shlex.quote,
        "thresholds": threshold_rows,
        "percent": probability.percent,
        "deed": phrases.deed,
        "reason": phrases.reason,
        "close_call": phrases.close_call,
    }
    assets = files(_PACKAGE) / "assets"
    return environment.get_template("report.html").render(
        style="".join((assets / f"{name}.css").read_text("utf-8") for name in _STYLES),
        scripts=[get_plotlyjs(), *((assets / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)],
        **_about(store),
        **_results(store),
    )


def _about(store: Store) -> dict[str, Any]:
    plan, estimate = store.plan, probability.estimate_of(store)
    return {
        "plan": plan,
        "folder": str(store.folder.resolve()),
        "began": store.began,
        "changed": datetime.fromtimestamp(store.path.stat().st_mtime).astimezone(),
        "versions": store.versions,
        "explanation": load_explanation(store),
        "repair": load_repair(store),
        "estimate": estimate,
        "assumptions": probability.assumptions_of(estimate) if estimate else [],
        "adaptive": is_adaptive(plan.sampler),
        "meaning_of_share": meaning_of_share(plan.sampler),
        "meaning_of_margin": rows.MARGIN,
        "guard_notice": GUARD_NOTICE,
        "limits": {"significance": importance.SIGNIFICANCE, "clusters": diversity.MOST_CLUSTERS},
    }


def _results(store: Store) -> dict[str, Any]:
    # What names tests is read first, so that each of them is among the records of a campaign that is still running.
    modes, verdicts = modes_of(store), load_verdicts(store)
    tallies = tally_scenarios(store) if store.plan.is_suite and not store.plan.origin else []
    records = list(store.records())
    counts = Counter(record.result.status for record in records)
    judged = [record for record in records if record.result.status is not Status.ERROR]
    findings, excuses, misses = _findings(store, modes), _excused(judged), _closest_calls(judged)
    nearest = [*misses, *(tally.nearest_miss for tally in tallies if tally.nearest_miss)]
    wanted = players.by_urgency(modes, [record.test for record, _ in excuses], [record.test for record in nearest])
    parts = {
        "verdict": verdict_on(counts, modes) if verdicts is None else verdict_on_regression(verdicts),
        "verdicts": sorted(verdicts or (), key=lambda each: list(Standing).index(each.standing)),
        "counts": {status.value: counts[status] for status in Status},
        "tallies": tallies,
        "is_unfinished": len(records) < store.plan.sampler.tests
        and sum(isinstance(call, Trial) for call in store.journal()) > len(records),
        "findings": findings,
        "excuses": excuses[:MOST_LISTED_EXCUSES],
        "excused_in_all": len(excuses),
        "misses": misses,
        "coverage": measure_coverage(store, judged),
        "passes": _tally_of_passes(judged),
        "requirements": tally_requirements(judged),
        "rule_book": rule_book_of(store.plan, records, knows_activity=store.began is not None),
        "guarded": [(record.test, record.result.guard) for record in records if record.result.guard],
        "kinds": infractions.count_kinds(judged),
        "remarks": collect_remarks(records, store.incidents()),
        **_search(store, judged),
    }
    return parts | _data(
        store, records, [*wanted, *[record.test for record in records[:1] if store.plan.origin]], parts
    )


def _search(store: Store, judged: Sequence[Record]) -> dict[str, Any]:
    """A ranking in which everything may be chance is left out, as are clusters that are not distinct."""
    by_scenario: dict[str, list[Record]] = defaultdict(list)
    for record in () if store.plan.origin else judged:
        by_scenario[store.scenario_name(record.test)].append(record)
    rankings, clusters = {}, None
    for name, records in by_scenario.items():
        parameters = store.scenarios[name].space.parameters
        ranking = importance.rank_parameters(parameters, records)
        if any(found.significant for found in ranking):
            rankings[name] = ranking
        if not store.plan.is_suite:
            clusters = diversity.measure_diversity(parameters, [r for r in records if r.result.status is Status.FAILED])
    return {"rankings": rankings, "diversity": clusters if clusters and clusters.is_distinct else None}


def _data(store: Store, records: Sequence[Record], wanted: Sequence[int], parts: dict[str, Any]) -> dict[str, Any]:
    """What the scripts read."""
    findings: list[Finding] = parts["findings"]
    listed = rows.listed(records, [*wanted[: players.MOST_PLAYERS], *players.added_players(store.folder, records)])
    notes = {each.test: f"{each.name} is {each.standing.value}: {each.detail}" for each in parts["verdicts"]}
    table = rows.table_of(store, listed, {test: f.key for f in findings for test in f.mode.tests}, notes)
    packed_table, atlas = pack(table), Atlas()
    by_test = {record.test: record for record in records}
    drives = players.pack_players(store, by_test, dict.fromkeys(wanted), atlas, players.ROOM - len(packed_table))
    maps = infractions.map_infractions(store, [r for r in records if r.result.status is not Status.ERROR], atlas)
    failed = [record.test for record in records if record.result.status is Status.FAILED]
    so_far = {test: count for count, test in enumerate(failed, 1)}
    data = {
        "folder": shlex.quote(str(store.folder.resolve())),
        "curve": rows.failure_curve(records),
        "findings": [_for_scripts(store, finding, so_far) for finding in findings],
        "important": {
            name: [found.parameter.name for found in ranking if found.significant]
            for name, ranking in parts["rankings"].items()
        },
        "kinds": [count.kind for count in parts["kinds"]],
        "maps": list(map(asdict, maps)),
        "towns": atlas.drawings(),
    }
    return {
        "data": pack(data),
        "table": packed_table,
        "drives": drives,
        "maps": maps,
        "listed": len(listed),
        "figures": table["figures"],
        "has_axes": any(own["parameters"] for own in table["scenarios"]),
        "has_grid": any(own["isVariation"] and own["parameters"] for own in table["scenarios"]),
    }


def _findings(store: Store, modes: Sequence[Mode]) -> list[Finding]:
    findings, numbers = [], Counter[bool]()
    for place, mode in enumerate(modes):
        numbers[mode.examined] += 1
        number = numbers[mode.examined]
        example = store.record(test) if (test := players.shown_test(mode)) else None
        key = f"{'mode' if mode.examined else 'group'}-{number}"
        findings.append(Finding(key, number if mode.examined else None, f"mode-{place % _COLOURS}", mode, example))
    return findings


def _for_scripts(store: Store, finding: Finding, failures_so_far: dict[int, int]) -> dict[str, Any]:
    mode = finding.mode
    first = min(mode.tests, default=None)
    return {
        "key": finding.key,
        "number": finding.number,
        "colour": finding.colour,
        "headline": mode.headline,
        "scenario": store.scenario_name(mode.example),
        "needs": [condition.name for condition in mode.conditions],
        "first": first and [first, failures_so_far[first]],
    }


def _excused(records: Sequence[Record]) -> list[tuple[Record, Infraction]]:
    """Those that a careful driver would have avoided come first, and then the hardest."""
    collisions = [(record, found) for record in records for found in record.result.excused if found.is_collision]
    return sorted(collisions, key=lambda pair: (not pair[1].careful_driver_avoids, -(pair[1].impact_speed or 0.0)))


def _closest_calls(records: Sequence[Record]) -> list[Record]:
    """A store of format 1 has margins, but does not say what they were to."""
    passes = [record for record in records if record.result.status is Status.PASSED]
    near = [record for record in passes if record.result.close_call or (record.result.margin or 1.0) < 0.9]
    return sorted(near, key=lambda record: record.result.margin or 0.0)[:CLOSEST_CALLS]


def _tally_of_passes(records: Sequence[Record]) -> dict[str, int]:
    passes = [record.result for record in records if record.result.status is Status.PASSED]
    return {
        "ended short of the goal": sum(result.is_short_of_goal for result in passes),
        "never met a hazard or event": sum(bool(result.never_met) for result in passes),
        "had an excused collision": sum(any(found.is_collision for found in result.excused) for result in passes),
    }

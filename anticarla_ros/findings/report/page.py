"""Gathers the parts of a report, and fills the template with them."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from anticarla_ros.campaign import Store
from anticarla_ros.campaign.caveats import careful_driver_remark
from anticarla_ros.findings.explanation import Mode, load_explanation
from anticarla_ros.findings.groups import modes_of
from anticarla_ros.findings.report import diversity, importance, infractions, rows
from anticarla_ros.findings.report.playback import playback_of
from anticarla_ros.findings.report.remarks import collect_remarks
from anticarla_ros.findings.report.streets import Atlas
from anticarla_ros.findings.report.verdict import is_adaptive, meaning_of_share, verdict_on
from anticarla_ros.findings.wording import counted, describe_condition
from anticarla_ros.model import Infraction, Record, Status

MOST_PLAYED_MODES = 20
MOST_PLAYED_EXCUSES = 10
MOST_LISTED_EXCUSES = 100
_PACKAGE = "anticarla_ros.findings.report"
_SCRIPTS = ("basics.js", "charts.js", "table.js", "top_view.js", "player.js", "start.js")


@dataclass(frozen=True)
class Finding:
    """A mode with its number. It has no example where no test of the campaign failed in its way."""

    number: int
    mode: Mode
    example: Record | None
    drive: dict[str, Any] | None


@dataclass(frozen=True)
class Excuse:
    """A collision that was not the stack's fault."""

    record: Record
    collision: Infraction
    drive: dict[str, Any] | None


def render(store: Store) -> str:
    environment = Environment(
        loader=PackageLoader(_PACKAGE, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "counted": counted,
        "condition": describe_condition,
        "shell": shlex.quote,
        "careful_driver": careful_driver_remark,
    }
    assets = files(_PACKAGE) / "assets"
    return environment.get_template("report.html").render(
        style=(assets / "report.css").read_text("utf-8"),
        scripts=[get_plotlyjs(), *((assets / name).read_text("utf-8") for name in _SCRIPTS)],
        **_about(store),
        **_results(store),
    )


def _about(store: Store) -> dict[str, Any]:
    plan = store.plan
    return {
        "plan": plan,
        "folder": str(store.folder.resolve()),
        "versions": store.versions,
        "explanation": load_explanation(store),
        "adaptive": is_adaptive(plan.sampler),
        "meaning_of_share": meaning_of_share(plan.sampler),
        "limits": {
            "compared": importance.FEWEST_OF_EACH,
            "significance": importance.SIGNIFICANCE,
            "fewest_clustered": diversity.FEWEST_SCENES,
            "clusters": diversity.MOST_CLUSTERS,
        },
    }


def _results(store: Store) -> dict[str, Any]:
    # Modes are read first, so that each of their tests is among the records of a campaign that is still running.
    modes = modes_of(store)
    records = list(store.records())
    counts = Counter(record.result.status for record in records)
    judged = [record for record in records if record.result.status is not Status.ERROR]
    failures = [record for record in judged if record.result.status is Status.FAILED]
    parameters = () if store.plan.is_suite else store.scenarios[store.plan.name].space.parameters
    ranking = importance.rank_parameters(parameters, judged)
    kinds = infractions.count_kinds(judged)
    atlas = Atlas()
    findings = [_finding(store, number, mode, atlas) for number, mode in enumerate(modes, 1)]
    excuses = _excused(store, judged, atlas)
    maps = infractions.map_infractions(store, judged, atlas)
    return {
        "verdict": verdict_on(counts, modes),
        "counts": {status.value: counts[status] for status in Status},
        "parameters": parameters,
        "findings": findings,
        "excuses": excuses,
        "excused_in_all": sum(found.is_collision for record in judged for found in record.result.excused),
        "passes": _tally_of_passes(judged),
        "ranking": ranking,
        "diversity": diversity.measure_diversity(parameters, failures),
        "kinds": kinds,
        "remarks": collect_remarks(records, store.incidents()),
        "data": {
            "table": rows.table_of(parameters, records, {test: f.number for f in findings for test in f.mode.tests}),
            "curve": rows.failure_curve(records),
            "firstFailures": _first_failures(findings, failures),
            "ranking": [found.parameter.name for found in ranking],
            "kinds": [count.kind for count in kinds],
            "maps": list(map(asdict, maps)),
            "drives": [*(finding.drive for finding in findings), *(excuse.drive for excuse in excuses)],
            "towns": atlas.drawings(),
        },
    }


def _finding(store: Store, number: int, mode: Mode, atlas: Atlas) -> Finding:
    example = store.record(mode.example) if mode.tests else None
    played = example if number <= MOST_PLAYED_MODES else None
    return Finding(number, mode, example, playback_of(store, played, atlas) if played else None)


def _first_failures(findings: Sequence[Finding], failures: Sequence[Record]) -> list[dict[str, int]]:
    """Where on the curve of failures each mode was first seen."""
    so_far = {record.test: count for count, record in enumerate(failures, 1)}
    firsts = {finding.number: min(finding.mode.tests) for finding in findings if finding.mode.tests}
    return [{"mode": mode, "test": test, "failures": so_far[test]} for mode, test in firsts.items()]


def _excused(store: Store, records: Sequence[Record], atlas: Atlas) -> list[Excuse]:
    """Those that a careful driver would have avoided come first, and then the hardest."""
    collisions = [(record, found) for record in records for found in record.result.excused if found.is_collision]
    collisions.sort(key=lambda pair: (not pair[1].careful_driver_avoids, -(pair[1].impact_speed or 0.0)))
    return [
        Excuse(record, found, playback_of(store, record, atlas, found) if place < MOST_PLAYED_EXCUSES else None)
        for place, (record, found) in enumerate(collisions[:MOST_LISTED_EXCUSES])
    ]


def _tally_of_passes(records: Sequence[Record]) -> dict[str, int]:
    passes = [record.result for record in records if record.result.status is Status.PASSED]
    return {
        "ended short of the goal": sum(result.is_short_of_goal for result in passes),
        "never met a hazard or event": sum(bool(result.never_met) for result in passes),
        "had an excused collision": sum(any(found.is_collision for found in result.excused) for result in passes),
    }

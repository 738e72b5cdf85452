"""JUnit XML, for CI servers, in the schema of Jenkins' xUnit plug-in (junit-10.xsd)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TextIO
from xml.etree import ElementTree as ET

from anticarla_ros.campaign import Store, describe_values
from anticarla_ros.campaign.caveats import caveats_of
from anticarla_ros.findings.exports.rows import describe_failure
from anticarla_ros.model import Record, Status
from anticarla_ros.model.result import GUARD_NOTICE

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_ELEMENTS = {Status.FAILED: "failure", Status.ERROR: "error"}


@dataclass(frozen=True)
class Case:
    name: str
    status: Status
    message: str = ""
    detail: str = ""
    seconds: float = 0.0
    kind: str = ""
    """The `type` of a failure or an error."""
    remarks: str = ""
    scenario: str = ""
    """Its `classname`, by which CI servers group the cases."""


def write_junit(store: Store, out: TextIO) -> None:
    write_cases(store.plan.name, (_case(record, store.scenario_name(record.test)) for record in store.records()), out)


def write_cases(name: str, cases: Iterable[Case], out: TextIO) -> None:
    root = ET.Element("testsuites")
    suite = ET.SubElement(root, "testsuite", name=name)
    for case in cases:
        element = ET.SubElement(
            suite, "testcase", classname=case.scenario or name, name=case.name, time=f"{case.seconds:.3f}"
        )
        if case.status in _ELEMENTS:
            kind = case.kind or case.status.value
            ET.SubElement(element, _ELEMENTS[case.status], message=case.message, type=kind).text = case.detail
        if case.remarks:
            ET.SubElement(element, "system-out").text = case.remarks
    for total, path in {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}.items():
        suite.set(total, str(len(suite.findall(path))))
    ET.indent(root)
    # A stack's output can hold control characters, which XML cannot even escape.
    text = _NOT_XML.sub("\ufffd", ET.tostring(root, encoding="unicode"))
    out.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n')


def _case(record: Record, scenario: str) -> Case:
    result = record.result
    message = describe_failure(result) or result.error or ""
    detail = f"seed={record.seed} {describe_values(record.values)}"
    if result.status is Status.FAILED and result.worst_failure.detail:
        detail = f"{result.worst_failure.detail}\n{detail}"
    broken = (f"broke the rule '{rule.name}': {rule.broken}" for rule in result.broken_rules)
    caveats = (caveat.text for caveat in caveats_of(result))
    remarks = "\n".join(dict.fromkeys((*caveats, *broken, *[GUARD_NOTICE] * bool(result.guard))))
    kind = "set apart" if result.set_apart else result.worst_mode
    return Case(f"test {record.test}", result.status, message, detail, result.wall_seconds, kind, remarks, scenario)

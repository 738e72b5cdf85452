"""What makes a test's verdict mean less than it seems. The closing table and the report both list these."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from anticarla_ros.model import Infraction, Record, Result, Status


class Caveat(NamedTuple):
    topic: str
    """The list of the report in which it stands."""
    text: str
    """Tests with the same text are counted together."""
    reason: str = ""


def caveats_of(result: Result) -> Iterator[Caveat]:
    if result.is_short_of_goal:
        yield Caveat("short", "passed, but ended short of the goal")
    if result.status is Status.PASSED and result.never_met:
        yield Caveat("unmet", "passed, but never met a hazard or event")
    yield from _of_the_scene(result)
    for found in result.excused:
        if found.is_collision:
            yield Caveat("excused", "excused collision", found.mode)
        else:
            yield Caveat("blameless", f"{found.kind}, not at fault")
    for expectation in result.expectations:
        if expectation.verdict in {"undecided", "vacuous"}:
            yield Caveat(expectation.verdict, f"requirement {expectation.name} was {expectation.verdict}")
    if result.invalid_commands:
        yield Caveat("invalid", "the stack sent a command with NaN")
    if result.missed_deadlines:
        yield Caveat("late", "the stack missed a deadline")


def _of_the_scene(result: Result) -> Iterator[Caveat]:
    for what, parts in (("hazard", result.hazards), ("actor", result.actors), ("event", result.events)):
        for part in parts:
            if part.unfit:
                yield Caveat("unfit", f"{what} {part.name} did not fit the route", part.unfit)
    for hazard in result.hazards:
        if not hazard.avoidable:
            yield Caveat("unavoidable", f"hazard {hazard.name} left no room to stop")
    unfired = (
        *(f"hazard {hazard.name}" for hazard in result.hazards if not (hazard.fired or hazard.unfit)),
        *(f"event {event.name}" for event in result.events if not (event.fired or event.unfit)),
        *(f"fault {fault.name}" for fault in result.faults if not fault.fired),
    )
    yield from (Caveat("unfired", f"{part} never fired") for part in unfired)


def careful_driver_remark(collision: Infraction) -> str:
    """Empty where UN R157's model does not apply."""
    if collision.careful_driver_avoids is None:
        return ""
    return f"UN R157's careful driver would {'' if collision.careful_driver_avoids else 'not '}have avoided it"


class EventTimes:
    """When each event fired, over many tests."""

    def __init__(self) -> None:
        self._times: dict[str, dict[int, float]] = defaultdict(dict)

    def add(self, record: Record) -> None:
        for event in record.result.events:
            if event.time is not None:
                self._times[event.name][record.test] = event.time

    def summary(self) -> dict[str, list[int]]:
        """From a line such as `event dash fired at 2.1 to 3.4 s` to its tests."""
        return {f"event {name} fired at {_span(times.values())} s": list(times) for name, times in self._times.items()}


def _span(times: Collection[float]) -> str:
    return " to ".join(dict.fromkeys(f"{time:.1f}" for time in (min(times), max(times))))

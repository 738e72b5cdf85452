"""What happened when in one drive. The page's player and the video both show this."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.findings.report import phrases
from anticarla_ros.model import ACTOR, RATE, ActorClass, Result, Scene, Snapshot, Trace
from anticarla_ros.rules import KMH_PER_MPS

_SCRIPTED_STEPS = 4


@dataclass(frozen=True)
class Mark:
    """`kind` is `impact`, `infraction`, `close`, `event` or `fault`. Only a fault lasts, up to `end`."""

    kind: str
    time: float
    text: str
    end: float | None = None
    place: tuple[float, float] | None = None


def marks_of(scene: Scene, result: Result) -> list[Mark]:
    """In order of time. A store of format 1 does not know when a hazard fired."""
    marks = [
        Mark(
            "impact" if found.is_collision else "infraction",
            found.time,
            ("" if found.at_fault else "excused: ") + phrases.deed(found).replace(f", after {found.time:.1f} s", ""),
            place=(round(found.x, 2), round(found.y, 2)),
        )
        for found in result.infractions
    ]
    for what, parts in (("hazard", result.hazards), ("event", result.events)):
        marks += [Mark("event", part.time, f"{what} {part.name}") for part in parts if part.time is not None]
    if result.close_call and result.close_call.time is not None:
        marks.append(Mark("close", result.close_call.time, "closest call"))
    return sorted([*marks, *_faults(scene, result)], key=lambda mark: mark.time)


def _faults(scene: Scene, result: Result) -> Iterator[Mark]:
    fired = {report.name: report.time for report in result.faults if report.fired}
    for fault in scene.faults:
        if fault.name in fired:
            time = fault.start if (noted := fired[fault.name]) is None else noted
            end = (time if fault.when else fault.start) + fault.duration
            text = f"fault {fault.name} ({fault.kind.replace('_', ' ')})"
            yield Mark("fault", time, text, min(end, result.simulated_seconds) if result.simulated_seconds else end)


def speeds_of(trace: Trace, result: Result) -> NDArray[np.float64]:
    """The ego's, in km/h, for each step."""
    return as_it_arrived(trace.track["speed"].astype(float) * KMH_PER_MPS, result)


def as_it_arrived(by_step: NDArray[Any], result: Result) -> NDArray[Any]:
    """The step of an impact gets the value of the step before it, and not what the impact made of that."""
    shown = by_step.copy()
    for found in result.infractions:
        if found.is_collision and 0 < (step := round(found.time * RATE)) < len(shown):
            shown[step] = by_step[step - 1]
    return shown


def scripted_snapshots(trace: Trace) -> tuple[Snapshot, ...]:
    """For a drive that kept no surroundings: its scripted actors alone."""
    shots = []
    for step in range(0, len(trace.track), _SCRIPTED_STEPS):
        rows = trace.motion[slice(*np.searchsorted(trace.motion["step"], (step, step + 1)))]
        actors = np.zeros(len(rows), ACTOR)
        for name in ("id", "x", "y", "yaw", "length", "width"):
            actors[name] = rows[name]
        actors["kind"] = [trace.classes.get(number, ActorClass.CAR).kind for number in rows["id"].tolist()]
        shots.append(Snapshot(step, actors))
    return tuple(shots)

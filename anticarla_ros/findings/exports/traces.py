"""Where the ego and each named actor were, over time, as CSV."""

import csv
import logging
from collections.abc import Iterator
from typing import TextIO

import numpy as np

from anticarla_ros.campaign import Store
from anticarla_ros.findings.exports.rows import as_text
from anticarla_ros.model import RATE, ActorClass, Body, Scene, Trace

HEADER = ("test", "time", "actor", "model", "x", "y", "heading", "speed", "length", "width")
_DIGITS = 4
_SHORTEST_CAR = 2.0  # m

_log = logging.getLogger(__name__)


def write_traces(store: Store, out: TextIO, test: int | None = None) -> None:
    """Of one test, or of all. Rows are in order of test and time, with the ego first."""
    tests = list(store.statuses()) if test is None else [store.record(test).test]
    writer = csv.writer(out)
    writer.writerow(HEADER)
    without_actors = 0
    for number in tests:
        scene, trace = store.scene(number), store.trace(number)
        without_actors += (
            bool(scene.actor_ids) and not len(trace.motion) and store.versions_of(number)["anticarla"] == "0.1.0"
        )
        rows = sorted(
            (*_ego(trace, scene, store.plan.setup.agent.body), *_actors(trace, scene)), key=lambda row: row[0]
        )
        writer.writerows(
            (number, step / RATE, as_text(name), as_text(model), *(round(value, _DIGITS) for value in values))
            for step, name, model, values in rows
        )
    if without_actors:
        _log.warning("anticarla 0.1.0 kept only the ego's trace; run those %d tests again for the rest", without_actors)


_Row = tuple[int, str, str, tuple[float, ...]]


def _ego(trace: Trace, scene: Scene, body: Body) -> Iterator[_Row]:
    name, body = scene.story.ego_name, scene.story.ego_body(body)
    for step, values in enumerate(trace.track.tolist()):
        yield step, name, body.actor_class.name.lower(), (*values, body.length, body.width)


def _actors(trace: Trace, scene: Scene) -> Iterator[_Row]:
    models = {actor.name: actor.model.name for actor in scene.story.actors}
    for name, actor in scene.actor_ids.items():
        motion = trace.motion[trace.motion["id"] == actor]
        if len(motion):
            # `Trace.classes` may leave out cars and adults.
            usual = ActorClass.CAR if np.max(motion["length"]) >= _SHORTEST_CAR else ActorClass.ADULT
            model = models.get(name) or trace.classes.get(actor, usual).name.lower()
            yield from ((row[0], name, model, row[2:]) for row in motion.tolist())

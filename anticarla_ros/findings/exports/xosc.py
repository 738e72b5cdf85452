"""One test as an OpenSCENARIO file, with its map beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from anticarla_ros.campaign import Store
from anticarla_ros.catalogue import usual_model
from anticarla_ros.driving.tracer import SNAPSHOT_RANGE, SNAPSHOT_STEPS, Tracer
from anticarla_ros.model import (
    HAZARD_IDS,
    STEP,
    ActorClass,
    Agent,
    InputError,
    Place,
    Pose,
    Result,
    Scene,
    Trace,
    Traffic,
    Weather,
)
from anticarla_ros.model.actors import class_of
from anticarla_ros.model.story import ChangeWeather
from anticarla_ros.openscenario.writer import Recording, plain_name, scenario_text
from anticarla_ros.roads import load_map, stops_on, without_defaults
from anticarla_ros.sdl.writer import attach_routes
from anticarla_ros.story import Director

_SHORTEST_CAR = 2.0  # m
_NO_SUCH_WEATHER = ("fog_falloff", "scattering_intensity", "mie_scattering_scale", "rayleigh_scattering_scale")


def write_xosc(store: Store, test: int, file: Path) -> list[str]:
    """Gives what the file does not carry, which its header also names. Raises `OSError` if it cannot be written."""
    scene, trace, result = store.scene(test), store.trace(test), store.record(test).result
    setup = store.plan.setup
    if len(trace.track) < 2:
        raise InputError(Place("--test"), f"test {test} was not driven ({result.error}); name another")
    if scene.actor_ids and not len(trace.motion) and store.versions_of(test)["anticarla"] == "0.1.0":
        fix = f"export the result of `anticarla replay DIR {test} --out NEW`"
        raise InputError(Place("--test"), f"anticarla 0.1.0 did not keep the motion of hazards; {fix}")
    notes = [*_not_carried(scene), *_weather_not_carried(scene)]
    if scene.traffic != Traffic(heavy=scene.traffic.heavy):
        if not trace.snapshots and setup.simulator == "embedded":
            trace = _with_traffic(scene, trace, setup.agent)
            notes.append("the traffic of this passed test as it was recorded: it was simulated again around the ego")
        far = f"traffic more than {SNAPSHOT_RANGE:g} m from the ego"
        notes.append(far if trace.snapshots else "the traffic, which is kept only for failures")
    body = scene.story.ego_body(setup.agent.body)
    model = replace(usual_model(body.actor_class), length=body.length, width=body.width, height=body.height)
    track = np.column_stack([np.arange(len(trace.track)) * STEP, *(trace.track[name] for name in ("x", "y", "yaw"))])
    ego = Recording(plain_name(scene.story.ego.actor.name) if scene.story.ego else "Ego", model, track, body.wheelbase)
    others = _distinct([*_scripted(scene, trace), *_traffic(trace)], ego.name)
    description = f"Test {test} of {store.plan.name}: {result.status.value}."
    description += f" This file does not carry: {'; '.join(notes)}." if notes else ""
    map_file = attach_routes(scene.town.opendrive, f"{scene.town.name}.xodr", file.parent)
    weathers = list(_weathers(scene, result))
    file.write_bytes(scenario_text(scene, ego, others, weathers, map_file=map_file, description=description).encode())
    return notes


def _not_carried(scene: Scene) -> Iterator[str]:
    for fault in scene.faults:
        yield f"the fault {fault.name} ({fault.kind})"
    for expectation in scene.expectations:
        yield f"the requirement {expectation.name}"
    if scene.stack:
        yield f"the stack's parameters ({', '.join(scene.stack)})"
    if any(stop.kind == "light" for stop in stops_on(load_map(scene.town), scene.route)):
        yield "the colours of the traffic lights"
    if without_defaults(scene.town) != scene.town:
        yield "generated buildings, and the default speed limit of roads that state none"
    if (role := scene.story.ego) and role.waits_for_hand_over:
        yield "the time of the hand-over: the controller drives the ego from the start"


def _weather_not_carried(scene: Scene) -> Iterator[str]:
    if lost := [name for name in _NO_SUCH_WEATHER if getattr(scene.weather, name) != getattr(Weather, name)]:
        yield f"the weather's {', '.join(lost)}"
    if merged := [name for name in ("dust_storm", "fog_distance") if getattr(scene.weather, name)]:
        yield f"the weather's {' and '.join(merged)}, but as a visual range"
    if scene.weather.precipitation_deposits and scene.weather.wetness < 100:
        yield "puddles and wetness, but as one friction"
    if any(isinstance(each, ChangeWeather) and each.over for event in scene.story.events for each in event.actions):
        yield "gradual changes of weather, but as a step half way"


def _scripted(scene: Scene, trace: Trace) -> Iterator[Recording]:
    models = {actor.name: actor.model for actor in scene.story.actors}
    for name, actor in scene.actor_ids.items():
        motion = trace.motion[trace.motion["id"] == actor]
        for part in np.split(motion, np.flatnonzero(np.diff(motion["step"]) > 1) + 1) if len(motion) else ():
            length, width = part["length"].item(0), part["width"].item(0)
            usual = trace.classes.get(actor, ActorClass.CAR if length >= _SHORTEST_CAR else ActorClass.ADULT)
            model = models.get(name) or replace(usual_model(usual), length=length, width=width)
            rows = np.column_stack([part["step"] * STEP, part["x"], part["y"], part["yaw"]])
            yield Recording(name, model, rows, stays=part["step"][-1] == len(trace.track) - 1)


def _traffic(trace: Trace) -> Iterator[Recording]:
    """One that leaves the ego's surroundings and comes back is two entities."""
    if not trace.snapshots:
        return
    actors = np.concatenate([shot.actors for shot in trace.snapshots])
    steps = np.concatenate([np.full(len(shot.actors), shot.step) for shot in trace.snapshots])
    for actor in np.unique(actors["id"][actors["id"] >= HAZARD_IDS.stop]).tolist():
        own = np.flatnonzero(actors["id"] == actor)
        for indices in np.split(own, np.flatnonzero(np.diff(steps[own]) > SNAPSHOT_STEPS) + 1):
            part = actors[indices]
            usual = usual_model(class_of(trace.classes, actor, part["kind"].item(0)))
            model = replace(usual, **{size: part[size].item(0) for size in ("length", "width", "height")})
            rows = np.column_stack([steps[indices] * STEP, part["x"], part["y"], part["yaw"]])
            stays = steps[indices[-1]] == trace.snapshots[-1].step
            yield Recording(f"{usual.actor_class.name.lower()}_{actor}", model, rows, stays=stays)


def _with_traffic(scene: Scene, trace: Trace, agent: Agent) -> Trace:
    """Plays the scene again, with the ego carried along its recorded track."""
    from anticarla_ros.simulators.embedded import EmbeddedSimulator

    simulator, tracer = EmbeddedSimulator(replace(agent, sensors=())), Tracer(())
    try:
        frame, director = simulator.reset(scene), Director(scene, simulator)
        for x, y, yaw, speed in trace.track[1:].tolist():
            tracer.add_frame(director.play(frame))
            director.carried(None)
            frame = simulator.carry(Pose(x, y, frame.ego.z, yaw), speed)
    finally:
        simulator.close()
    played = tracer.trace()
    return replace(trace, snapshots=played.snapshots, classes={**played.classes, **trace.classes})


def _distinct(recordings: Sequence[Recording], ego: str) -> list[Recording]:
    taken, renamed = {ego}, []
    for recording in recordings:
        name = plain = plain_name(recording.name)
        while name in taken:
            name = f"{plain}_{len(taken)}" if name == plain else f"{name}_"
        taken.add(name)
        renamed.append(replace(recording, name=name))
    return renamed


def _weathers(scene: Scene, result: Result) -> Iterator[tuple[float, Weather]]:
    times = {report.name: report.time for report in result.events if report.time is not None}
    changes = [
        (times[event.name] + action.over / 2, action.values)
        for event in scene.story.reported_events
        for action in (*event.actions, *(order.action for order in event.orders))
        if isinstance(action, ChangeWeather) and event.name in times
    ]
    weather = scene.weather
    for time, values in sorted(changes, key=lambda change: change[0]):
        yield time, (weather := replace(weather, **values))

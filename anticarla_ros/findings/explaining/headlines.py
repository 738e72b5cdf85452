"""A finding in plain words, with no parameter's name and no threshold."""

import math
import re
from collections.abc import Iterator, Sequence

from anticarla_ros.campaign.terminal import describe_deed
from anticarla_ros.faults.kinds import FAULT_KINDS, damaged_by
from anticarla_ros.findings.explaining.causes import BY_WEATHER, WATER, weather_of
from anticarla_ros.findings.explaining.finding import Finding
from anticarla_ros.findings.explaining.parameters import ReducibleParameter, Role
from anticarla_ros.findings.explanation import Change
from anticarla_ros.findings.wording import bearing
from anticarla_ros.model import Fault, Infraction, Sensor, SensorKind, Weather
from anticarla_ros.model.wording import listed

MAX_WORDS = 28
"""With `Mode N:` before it, a headline has 30."""

_SENSORS = {
    SensorKind.RGB: "camera",
    SensorKind.DEPTH: "depth camera",
    SensorKind.SEMANTIC: "semantic camera",
    SensorKind.GNSS: "GNSS",
    SensorKind.IMU: "IMU",
    SensorKind.LIDAR: "lidar",
    SensorKind.RADAR: "radar",
    "objects": "object list",
}
_DAMAGE = {
    "blur": "blurred",
    "occlusion": "partly covered",
    "exposure": "overexposed",
    "blackout": "dark",
    "noise": "noisy",
    "dropout": "losing points",
    "bias": "biased",
    "drift": "drifting",
    "missed_objects": "missing objects",
    "ghosts": "showing false objects",
    "position_error": "misplacing objects",
    "freeze": "frozen",
    "latency": "late",
}
_ACTUATORS = {"weak_brakes": "the brakes are weak", "delay": "its commands are delayed"}
_WEATHER = {
    "cloudiness": ("the sky is cloudy", "cloud"),
    "precipitation": ("it rains", "rain"),
    "precipitation_deposits": ("the road has puddles", "glare from puddles"),
    "wetness": ("the road is wet", "glare from the wet road"),
    "wind_intensity": ("it is windy", "wind-driven rain"),
    "fog_density": ("it is foggy", "fog"),
    "dust_storm": ("there is a dust storm", "dust"),
    "sun_azimuth_angle": ("the sun shines from a certain side", "the sun"),
    "fog_distance": ("the fog begins further away", "distant fog"),
}
"""What it is like, and what then hampers the sensors."""
_SHORTEN_LIDAR = {"fog_density", "fog_distance", "dust_storm", "precipitation"}
_NOUNS = {"adult": "pedestrian", "bicycle": "cyclist", "motorbike": "motorcyclist", "debris": "piece of debris"}
_EGO = {
    "track.target_speed": ("the ego drives fast", "the ego drives slowly"),
    "ego.initial_speed": ("it starts at speed", "it starts slowly"),
    "ego.lateral_offset": ("it starts left of its route", "it starts right of its route"),
    "ego.start_offset": ("it starts far along its route", "it starts early on its route"),
}
_SPEED, _SUN = "track.target_speed", "sun_altitude_angle"


def sentence_of(group: Sequence[Finding], worst: Infraction, sensors: Sequence[Sensor]) -> str:
    """It completes "The stack ...", as in `hits a pedestrian at 39 km/h when the lidar is blind to the right`."""
    first, deed = group[0], describe_deed(worst)
    if not first.reproduced:
        return f"{deed}, but did not do so again"
    if not first.has_cause:
        return f"{deed}; the cause is not found yet"
    clauses = list(dict.fromkeys(_clauses(group, worst, sensors)))
    sentences = [f"{deed}{_when(clauses)}{ending}" for ending in (_ending(first, clauses), "")]
    sentences += (f"{deed}{_when(clauses[:count])}, among other conditions" for count in range(len(clauses))[::-1])
    return next((each for each in sentences if len(each.split()) <= MAX_WORDS), deed)


def cause_of(finding: Finding, sensors: Sequence[Sensor]) -> str:
    """What it does not fail without."""
    if not finding.has_cause:
        return ""
    stresses = listed(list(dict.fromkeys(_stress_clauses(finding, sensors))))
    if finding.is_physical or finding.cures & BY_WEATHER:
        return stresses
    if finding.cause.only_class:
        return f"the stack's own driving, with {_a(_noun(finding.cause.only_class))} in particular"
    if stresses:
        return f"the stack's own driving when {stresses}"
    return "the stack's own driving, and not a fault or an effect of the weather"


def _when(clauses: Sequence[str]) -> str:
    return f" when {listed(clauses)}" if clauses else ""


def _clauses(group: Sequence[Finding], worst: Infraction, sensors: Sequence[Sensor]) -> Iterator[str]:
    """The most telling come first. A mode that shows in several scenarios leaves out what only one of them has."""
    first = group[0]
    yield from _stress_clauses(first, sensors)
    if first.cause.is_physical or first.cause.only_class:
        return
    is_alone = len({finding.example.origin.name for finding in group}) == 1
    yield from (_circumstance(first, each) for each in first.telling)
    if not first.has_road_users:
        yield from (_circumstance(first, each) for each in first.reduction.needed(Role.OTHER))
    if first.stresses and not is_alone:
        return
    if (doing := first.manoeuvre).verb:
        has_one_side = len(first.members) == 1 or any(each.name.endswith(".side") for each in first.timing)
        side = f" {doing.side}" if doing.side and has_one_side and len(group) == 1 else ""
        yield f"the {_noun(worst.other_class or first.example.infraction.other_class)} {doing.verb}{side}"
    if is_alone:
        yield from (_circumstance(first, each) for each in first.timing if first.has_rival or each.name == _SPEED)
    others = [list(_road_users(finding)) for finding in group]
    yield from (clause for clause in others[0] if is_alone or all(clause in own for own in others))


def _ending(finding: Finding, clauses: Sequence[str]) -> str:
    scene = finding.scene
    if finding.cause.only_class:
        return f", but avoids {'a car' if Change.AS_CAR in finding.cures else 'an adult'} in its place"
    if scene.faults or weather_of(scene):
        return ""
    if finding.has_road_users or scene.story.actors or clauses:
        return ", even in clear weather"
    named = finding.reduction.parameters.named
    is_local = any(named[name].places for name in finding.reduction.conditions)
    return f"{' on some routes' if is_local else ''}, even on an empty road in clear weather"


def _stress_clauses(finding: Finding, sensors: Sequence[Sensor]) -> Iterator[str]:
    reduction, scene = finding.reduction, finding.scene
    needed = {each.entity for each in reduction.needed(Role.FAULT)}
    yield from (_fault(fault, sensors) for fault in scene.faults if fault.name in needed)
    weather = {
        each.name.partition(".")[2]: float(reduction.settings[each.name]) for each in reduction.needed(Role.WEATHER)
    }
    hampering: dict[str, str] = {}
    for key, value in (weather or finding.scripted_weather).items():
        state, noun = _sun(finding, value) if key == _SUN else _WEATHER.get(key, ("it is hazy", "haze"))
        if key in WATER and Change.DRY_GRIP in finding.cures:
            yield "the wet road has little grip"
        elif Change.CLEAR_SENSORS in finding.cures:
            hampering[key] = noun
        else:
            yield state
    if hampering:
        # Only a camera sees a lamp's colour.
        by_lidar = bool(hampering.keys() & _SHORTEN_LIDAR) and finding.example.infraction.kind != "red_light"
        kinds = (SensorKind.RGB, SensorKind.LIDAR) if by_lidar else (SensorKind.RGB,)
        hit = [_SENSORS[kind] for kind in kinds if any(sensor.kind is kind for sensor in sensors)]
        nouns = list(dict.fromkeys(hampering.values()))
        yield f"{listed(nouns)} limit{'s' if len(nouns) == 1 else ''} what the {listed(hit) or 'sensors'} can see"


def _sun(finding: Finding, altitude: float) -> tuple[str, str]:
    """The word fits the threshold, once there is one."""
    condition = finding.reduction.conditions.get(f"weather.{_SUN}")
    highest = altitude if condition is None or condition.at_most is None else condition.at_most
    if highest > Weather.sun_altitude_angle:
        return "the sun is high", "the high sun"
    return ("it is night", "darkness") if highest <= 0 else ("the sun is low", "the low sun")


def _fault(fault: Fault, sensors: Sequence[Sensor]) -> str:
    if fault.kind == "steering_offset":
        return f"the steering pulls to the {'left' if fault.direction > 0 else 'right'}"
    by_id = {sensor.id: sensor for sensor in sensors}
    damaged = {name: _SENSORS.get(target, str(target)) for name, target in damaged_by(fault, sensors).items()}
    names = list(dict.fromkeys(damaged.values()))
    if fault.kind not in {*_DAMAGE, "blind_sector"} or not names:
        return _ACTUATORS.get(fault.kind) or f"it has {FAULT_KINDS[fault.kind].wording}"
    is_plural, direction = len(damaged) > 1, fault.direction
    if len(names) == 1 and is_plural:
        names = [f"{names[0]}s"]
    elif not is_plural and (sensor := by_id.get(next(iter(damaged)))):
        direction += sensor.mount.yaw
        if sum(other.kind is sensor.kind for other in sensors) > 1:
            names = [f"{_facing(sensor)} {names[0]}"]
    damage = _DAMAGE.get(fault.kind) or f"blind {bearing(direction)}"
    return f"the {listed(names)} {'are' if is_plural else 'is'} {damage}"


def _facing(sensor: Sensor) -> str:
    side = bearing(sensor.mount.yaw)
    if side == "ahead" and not math.isclose(sensor.mount.y, 0, abs_tol=0.2):
        return "left" if sensor.mount.y > 0 else "right"
    return {"ahead": "front", "behind": "rear"}.get(side, side.removeprefix("to the "))


def _circumstance(finding: Finding, parameter: ReducibleParameter) -> str:
    condition = finding.reduction.conditions[parameter.name]
    is_band = condition.at_least is not None and condition.at_most is not None
    if parameter.name in _EGO and not (is_band or condition.options):
        return _EGO[parameter.name][condition.at_least is None]
    key = parameter.name.partition(".")[2]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_\W]+", " ", key).lower().strip()
    owner = f"{parameter.entity}'s " if parameter.entity in finding.scene.actor_ids else ""
    subject = f"its {words} setting" if parameter.entity == "stack" else f"the {owner}{words}"
    if condition.options:
        return f"{subject} is {listed([str(option).replace('_', ' ') for option in condition.options], 'or')}"
    return f"{subject} is {'in a certain range' if is_band else 'low' if condition.at_least is None else 'high'}"


def _road_users(finding: Finding) -> Iterator[str]:
    reduction, hit, doing = finding.reduction, finding.example.infraction, finding.manoeuvre
    names = (*reduction.premise, *(each.name for each in reduction.needed(Role.STORY)))
    needed = {name.partition(".")[0] for name in names} - ({hit.other} if doing.verb else set())
    scene = finding.scene
    for hazard in scene.hazards:
        if hazard.name in needed:
            yield f"there is {finding.example.origin.scenario.wording(f'{hazard.name}.kind', hazard.kind)}"
    bystanders = (each for each in scene.story.actors if each.name in needed - {hit.other})
    if nouns := list(dict.fromkeys(_a(_noun(actor.model.actor_class.name.lower())) for actor in bystanders)):
        yield f"{listed(nouns)} {'is' if len(nouns) == 1 else 'are'} near"
    actions = [action for event in scene.story.events if event.name in needed for action in event.actions]
    if colours := [action.colour for action in actions if action.kind == "light"]:
        yield (
            f"the light is {colours[0]}" if len(colours) == 1 else f"the light turns {' and then '.join(colours[-2:])}"
        )
    if any(action.kind == "weather" for action in actions) and not finding.cures & BY_WEATHER:
        yield "the weather changes"
    if reduction.needed(Role.TRAFFIC) and not doing.verb:
        yield "there is traffic"


def _noun(actor_class: str) -> str:
    return _NOUNS.get(actor_class, actor_class) or "other"


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"

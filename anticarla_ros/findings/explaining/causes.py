"""Why a scene fails, and whether two failures have one cause."""

from collections.abc import Set as AbstractSet
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from anticarla_ros.catalogue import load_catalogue
from anticarla_ros.findings.explaining.parameters import Role
from anticarla_ros.findings.explaining.probes import Inconclusive
from anticarla_ros.findings.explaining.reduction import Reduction
from anticarla_ros.findings.explanation import Change, Counterfactual
from anticarla_ros.model import Scene, Weather
from anticarla_ros.model.story import ChangeWeather

GRIP = "grip"
"""The one stress that all of `WATER` is, where dry grip removes the failure."""
WATER = frozenset(("precipitation", "precipitation_deposits", "wetness"))
BY_WEATHER = frozenset((Change.CLEAR_SENSORS, Change.DRY_GRIP))
"""The counterfactuals that take an effect of the weather away."""

_PLAINER = {"child": "adult", "animal": "adult", "adult": "", "car": ""}
"""The commonest road user to put in each one's place. For all others it is a car."""
_SWAPS = {"adult": Change.AS_ADULT, "car": Change.AS_CAR}


@dataclass(frozen=True)
class Cause:
    """What a failure needs, in terms that are the same in every scenario. It has no threshold, route or place."""

    deed: str
    """All collisions are one deed."""
    scenario: str
    stresses: frozenset[str] = frozenset()
    """Faults and weather."""
    is_physical: bool = False
    """Whether it is known how they act: a fault, or weather that spoils the sensors or the grip."""
    circumstances: frozenset[object] = frozenset()
    """Those that tell bugs apart, each with its side or options."""
    parts: frozenset[str] = frozenset()
    """The hazards, actors and events, by name, or else the traffic."""
    road_users: frozenset[str] = frozenset()
    """The same by their kinds, without the events."""
    encounter: tuple[str, ...] = ()
    """The kind of collision, and what the other was doing, where that is known."""
    only_class: str = ""
    """What was hit, if the stack avoids a car or an adult in its place."""
    timing: frozenset[str] = frozenset()
    """The other circumstances that it needs, such as a road user's speed."""
    spans_deeds: bool = False
    """Weak brakes are one bug, at a red light or behind a car. Fog may show one in the camera and one in the lidar."""

    def is_independent_of(self, other: "Cause") -> bool:
        """Whether each fails however easy the timing is that the other needs. Then they are two causes."""
        is_comparable = self.scenario == other.scenario and bool(self.timing and other.timing) and not self.only_class
        return is_comparable and self.timing.isdisjoint(other.timing)

    def covers(self, other: "Cause") -> bool:
        """Whether the other is the same bug, perhaps with something more that makes it easier to set off."""
        if self.deed != other.deed:
            return self.spans_deeds and other.spans_deeds and self.stresses == other.stresses
        if self.is_physical:
            return self.stresses <= other.stresses
        if self.stresses != other.stresses or not _is_nested(self.circumstances, other.circumstances):
            return False
        if self.stresses or self.circumstances:
            return bool(self.stresses or other.circumstances)
        return not other.circumstances and self._is_same_meeting(other)

    def _is_same_meeting(self, other: "Cause") -> bool:
        if self.only_class or other.only_class:
            return self.only_class == other.only_class
        if self.scenario == other.scenario and not (self.parts | other.parts) <= {"traffic"}:
            is_same = bool(self.parts and other.parts) and _is_nested(self.parts, other.parts)
            return is_same or (bool(self.encounter) and self.encounter == other.encounter)
        if self.encounter and other.encounter:
            return self.encounter == other.encounter
        return bool(self.road_users) == bool(other.road_users) and _is_nested(self.road_users, other.road_users)


def _is_nested(one: AbstractSet[object], other: AbstractSet[object]) -> bool:
    return one <= other or other <= one


def weather_of(scene: Scene) -> dict[str, float]:
    """The values that differ from a clear day's, at the start or after an event."""
    story = scene.story
    events = (*story.events, *(event for group in story.groups for event in group.all_events()))
    orders = (*story.opening, *(order for event in events for order in event.orders))
    actions = (*(order.action for order in orders), *(action for event in events for action in event.actions))
    states = (asdict(scene.weather), *(action.values for action in actions if isinstance(action, ChangeWeather)))
    return {key: value for state in states for key, value in state.items() if value != getattr(Weather, key)}


def try_counterfactuals(reduction: Reduction) -> tuple[Counterfactual, ...]:
    """Those that change anything in its scene."""
    probe = reduction.probe
    scene = probe.scene(reduction.settings)
    changed = {}
    if scene.faults:
        changed[Change.WITHOUT_FAULTS] = replace(scene, faults=())
    if weather := weather_of(scene):
        changed[Change.CLEAR_SENSORS] = replace(scene, clear_sensors=True)
    if weather.keys() & WATER:
        changed[Change.DRY_GRIP] = replace(scene, dry_grip=True)
    tried = list(map(Counterfactual, changed, probe.each_fails(list(changed.values()))))
    if not reduction.needed(Role.FAULT, Role.WEATHER):
        # The other model may not fit there.
        with suppress(Inconclusive):
            swapped = _with_plainer_victim(scene, probe.failed.infraction.other)
            tried += map(Counterfactual, swapped, probe.each_fails(list(swapped.values())))
    return tuple(tried)


def _with_plainer_victim(scene: Scene, victim: str) -> dict[Change, Scene]:
    for actor in scene.story.actors:
        if actor.name == victim and (model := _PLAINER.get(actor.model.actor_class.name.lower(), "car")):
            plainer = replace(actor, model=load_catalogue()[model])
            actors = tuple(plainer if each is actor else each for each in scene.story.actors)
            return {_SWAPS[model]: replace(scene, story=replace(scene.story, actors=actors))}
    return {}

"""Whether each actor has one place, and each event something to do."""

from graphlib import CycleError, TopologicalSorter

from anticarla_ros.model import InputError
from anticarla_ros.sdl.properties import ENTITIES, NO_KIND
from anticarla_ros.sdl.specification import Specification

_ON_ACTOR = ("speed", "lane_change", "lateral", "heading", "remove")
_WEATHER = tuple(ENTITIES["weather"])
_ACTIONS = (*_ON_ACTOR, "light", "end", *_WEATHER)

_NEEDS: dict[str, dict[str, tuple[tuple[str, ...], str]]] = {
    "actor": {"turn": (("approach",), "`turn` is its way through a junction; add `approach:`, or remove this line")},
    "event": {
        "acceleration": (("speed",), "`acceleration` says how fast a speed is reached; add `speed:`"),
        "meet": (("speed",), "`meet` needs the speed at which the actor sets off; add `speed:`"),
        "over": (
            ("lane_change", "lateral", *_WEATHER),
            "`over` is the time of a `lane_change`, a `lateral` or a change of weather; for a speed use `acceleration`",
        ),
        **{key: (("actor",), f"`{key}` acts on an actor; add `actor:` with its name") for key in _ON_ACTOR},
    },
}
"""For each property, those of which it needs one."""
_EXCLUDES = {
    "actor": [
        ("approach", "lane", "an actor is either in a lane of the route, or comes to a junction"),
        ("approach", "heading", "an actor that comes to a junction faces along its road"),
    ],
    "event": [
        ("lane_change", "lateral", "both move the actor sideways"),
        *(("remove", key, "an actor that is removed cannot move") for key in _ON_ACTOR if key != "remove"),
    ],
    "fault": [("when", "start", "both say when the fault begins")],
}


def check_story(specification: Specification) -> None:
    given = {*specification.stated, *specification.conditions}
    for entity, kind in specification.entities.items():
        for key, (needed, message) in _NEEDS.get(kind, {}).items():
            if f"{entity}.{key}" in given and not any(f"{entity}.{other}" in given for other in needed):
                raise InputError(specification.place_of(f"{entity}.{key}"), message)
        for first, second, reason in _EXCLUDES.get(kind, ()):
            names = (f"{entity}.{second}", f"{entity}.{first}")
            is_off = first == "remove" and not any(specification.values_of(names[1]))
            if given.issuperset(names) and not is_off:
                message = f"{entity} has both `{first}` and `{second}`, but {reason}; remove one"
                raise InputError(specification.place_of(*names), message)
    for actor in specification.names_of("actor"):
        is_used = set(specification.values_of(f"{actor}.model")) != {NO_KIND}
        if is_used and given.isdisjoint((f"{actor}.at", f"{actor}.approach")):
            message = f"actor {actor} has no place; add `at:` for one along the route, or `approach:` for a junction"
            raise InputError(specification.places[actor], message)
    _check_events(specification)


def has_action(event: str, specification: Specification) -> bool:
    return any(f"{event}.{key}" in specification.stated for key in _ACTIONS)


def _check_events(specification: Specification) -> None:
    follows = {
        event: list(map(str, specification.values_of(f"{event}.after"))) for event in specification.names_of("event")
    }
    try:
        TopologicalSorter(follows).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        message = f"this event waits for itself ({' after '.join(cycle)}); remove one `after`"
        raise InputError(specification.place_of(f"{cycle[0]}.after"), message) from error
    followed = {other for others in follows.values() for other in others}
    for event in follows:
        is_enabled = any(specification.values_of(f"{event}.enabled"))
        if is_enabled and event not in followed and not has_action(event, specification):
            fix = f"add one of {', '.join(_ON_ACTOR)}, light, end, or a property of the weather"
            raise InputError(specification.places[event], f"event {event} has no action; {fix}")

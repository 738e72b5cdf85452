"""`track { mirror: true }`: a scenario that is written for right-hand traffic, on a map where traffic keeps left."""

from anticarla_ros.model import Town, Value, Values
from anticarla_ros.roads import load_map
from anticarla_ros.sdl.specification import Specification

_SIDED = {
    "track": {"turn", "cross_traffic", "curve", "lane_change"},
    "ego": {"lateral_offset"},
    "hazard": {"side"},
    "actor": {"lane", "lateral", "heading", "approach", "turn"},
    "event": {"lane_change", "lateral", "heading"},
}
_OTHER_SIDE = {"left": "right", "right": "left"}


def mirrored(settings: Values, specification: Specification, town: Town) -> Values:
    """The settings as they hold in this town."""
    if not (settings.get("track.mirror") and load_map(town).left_hand):
        return settings
    sided = (name for name in settings if name.partition(".")[2] in _SIDED.get(specification.kind_of(name), ()))
    return {**settings, **{name: _opposite(settings[name]) for name in sided}}


def _opposite(value: Value) -> Value:
    return _OTHER_SIDE.get(value, value) if isinstance(value, str) else -value

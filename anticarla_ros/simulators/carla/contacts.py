"""What the ego's collision sensor has reported."""

from collections import deque
from dataclasses import replace
from queue import SimpleQueue

import carla

from anticarla_ros.model import ActorKind, Collision, Ego

from .cast import Cast
from .coordinates import planar

_GROUND = ("static.road", "static.sidewalk", "static.ground", "static.terrain")
"""Touching these is no collision. Leaving the road is a criterion of its own."""
_UNTAGGED = "static.unknown"
"""The roads and pavements of a generated world. In a town of the server's it may be any obstacle."""
_LATEST_REPORT = 5  # steps


class Contacts:
    """Events come on a stream of their own, and so may arrive after the tick that caused them."""

    def __init__(self, sensor: carla.Sensor, cast: Cast, *, is_generated: bool = False) -> None:
        self._ground = (*_GROUND, _UNTAGGED) if is_generated else _GROUND
        self._cast = cast
        self._events: SimpleQueue[carla.CollisionEvent] = SimpleQueue()
        self._recent: deque[tuple[int, Ego]] = deque(maxlen=_LATEST_REPORT)
        self._touching = False
        sensor.listen(self._events.put)

    def take(self, tick: int, ego: Ego) -> tuple[Ego, tuple[Collision, ...]]:
        """The collisions since the last call. As one begins, the ego has the speed at which it struck."""
        arrived = (self._events.get() for _ in range(self._events.qsize()))
        events = [event for event in arrived if not event.other_actor.type_id.startswith(self._ground)]
        self._recent.append((tick, ego))
        if events and not self._touching:
            before = next((past for when, past in reversed(self._recent) if when < events[0].frame), ego)
            ego = replace(ego, speed=before.speed, lateral_speed=before.lateral_speed, acceleration=before.acceleration)
        self._touching = bool(events)
        return ego, tuple({hit.actor: hit for hit in map(self._collision, events)}.values())

    def _collision(self, event: carla.CollisionEvent) -> Collision:
        kinds = {"vehicle": ActorKind.VEHICLE, "walker": ActorKind.PEDESTRIAN}
        other, impulse = event.other_actor, planar(event.normal_impulse)
        kind = kinds.get(other.type_id.partition(".")[0], ActorKind.STATIC)
        return Collision(self._cast.number_of(other.id), kind, impulse.real, impulse.imag)

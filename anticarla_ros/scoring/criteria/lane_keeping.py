"""What the criteria of lanes and lines share."""

from anticarla_ros.scoring.criteria.collisions import COLLISION_KINDS
from anticarla_ros.scoring.situation import Situation

ON_ROUTE = 0.9  # m; about the room that a lane leaves to each side of a car
_RECOVERY_TIME = 3.0  # s


def was_shoved(now: Situation) -> bool:
    """Whether the ego has just been in a collision that was not its fault."""
    return now.time - now.log.last_charged(COLLISION_KINDS.values(), at_fault=False) < _RECOVERY_TIME

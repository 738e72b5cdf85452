"""The criteria. A new one is a file here, a line in `CRITERIA`, and a weight in `settings.py`."""

from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.criteria.blocked import Blocked
from anticarla_ros.scoring.criteria.collisions import COLLISION_KINDS, Collisions
from anticarla_ros.scoring.criteria.deviation import Deviation
from anticarla_ros.scoring.criteria.outside_lanes import OutsideLanes
from anticarla_ros.scoring.criteria.red_light import RedLight
from anticarla_ros.scoring.criteria.solid_line import SolidLine
from anticarla_ros.scoring.criteria.stop_sign import StopSign
from anticarla_ros.scoring.criteria.timeout import RouteTimeout
from anticarla_ros.scoring.criteria.timidity import Timidity

CRITERIA: tuple[type[Criterion], ...] = (
    RedLight,
    StopSign,
    Collisions,
    OutsideLanes,
    SolidLine,
    Timidity,
    Deviation,
    Blocked,
    RouteTimeout,
)

__all__ = ["COLLISION_KINDS", "CRITERIA", "Criterion", "OutsideLanes"]

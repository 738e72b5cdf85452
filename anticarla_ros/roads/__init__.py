"""OpenDRIVE towns in the ROS frame: lanes, signals, scenery and routes."""

from anticarla_ros.roads.cache import cache_folder, written_atomically
from anticarla_ros.roads.carla_check import carla_warnings
from anticarla_ros.roads.content import ROUTE_CONTENT, RouteContent
from anticarla_ros.roads.course import Course
from anticarla_ros.roads.edits import without_defaults
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.generation import generate_route
from anticarla_ros.roads.junctions import Conflict, Junction, Movement
from anticarla_ros.roads.lanes import (
    DEFAULT_SPEED_LIMIT,
    NO_LIMIT,
    Lane,
    Marking,
    MarkingLine,
    MarkingType,
    distances_along,
)
from anticarla_ros.roads.locator import LanePosition
from anticarla_ros.roads.lookup import find_town, town_path
from anticarla_ros.roads.omissions import Omission
from anticarla_ros.roads.planning import plan_route
from anticarla_ros.roads.road import Road, RoadPosition
from anticarla_ros.roads.road_map import RoadMap, load_map, map_warnings
from anticarla_ros.roads.route_search import find_route
from anticarla_ros.roads.routes_file import RoutePlan, read_routes
from anticarla_ros.roads.signals import LAMP_RADIUS, LAMP_SPACING, Signal, StopLine, lamp_position
from anticarla_ros.roads.stops import RouteMovement, RouteStop, movements_on, stops_on

__all__ = [
    "DEFAULT_SPEED_LIMIT",
    "LAMP_RADIUS",
    "LAMP_SPACING",
    "NO_LIMIT",
    "ROUTE_CONTENT",
    "Conflict",
    "Course",
    "Junction",
    "Lane",
    "LanePosition",
    "MapError",
    "Marking",
    "MarkingLine",
    "MarkingType",
    "Movement",
    "Omission",
    "Road",
    "RoadMap",
    "RoadPosition",
    "RouteContent",
    "RouteMovement",
    "RoutePlan",
    "RouteStop",
    "Signal",
    "StopLine",
    "cache_folder",
    "carla_warnings",
    "distances_along",
    "find_route",
    "find_town",
    "generate_route",
    "lamp_position",
    "load_map",
    "map_warnings",
    "movements_on",
    "plan_route",
    "read_routes",
    "stops_on",
    "town_path",
    "without_defaults",
    "written_atomically",
]

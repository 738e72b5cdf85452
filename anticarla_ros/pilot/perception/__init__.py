"""Two ways to know the world: from the bridge's lists, or from sensors."""

from anticarla_ros.pilot.perception.ground_truth import GroundTruth
from anticarla_ros.pilot.perception.rig import choose_sensors, rig_problem
from anticarla_ros.pilot.perception.sensors import SensorPerception
from anticarla_ros.pilot.perception.tracking import MotionTracker

__all__ = ["GroundTruth", "MotionTracker", "SensorPerception", "choose_sensors", "rig_problem"]

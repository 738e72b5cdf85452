"""Every QoS profile, by name. All are reliable, as the bridge's are."""

from rclpy.qos import DurabilityPolicy, QoSProfile

STREAM = QoSProfile(depth=10)
"""The bridge's clock, sensors and commands."""
TRANSFORMS = QoSProfile(depth=100)
UNHURRIED = QoSProfile(depth=1000)
"""For a subscriber to a stream that may fall behind, and must miss nothing."""
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""A state: a late subscriber gets the latest message."""
LATCHED_STREAM = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""The bridge's world info, vehicle info and traffic lights."""
BACKLOG = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""A series in which every message counts, even one sent before the subscriber was discovered."""

"""What the scorer and the campaign publish for people who watch: plain numbers for rqt_plot, and the active rules."""

from collections.abc import Iterable

from rclpy.node import Node
from std_msgs.msg import Float64

from anticarla_ros.driving import Judge
from anticarla_ros.ros import qos
from anticarla_ros.ros.endpoints import plain_publisher
from anticarla_ros.ros.interfaces import ACTIVE_RULES, RULE_CONFLICTS, ActiveRules
from anticarla_ros.ros.spinning import NAMESPACE


class Plots:
    def __init__(self, node: Node, names: Iterable[str]) -> None:
        self._publishers = {
            name: plain_publisher(node, Float64, f"/{NAMESPACE}/plot/{name}", qos.STREAM) for name in names
        }

    def draw(self, **values: float | None) -> None:
        for name, value in values.items():
            publisher = self._publishers[name]
            if value is not None and publisher.get_subscription_count():
                publisher.publish(Float64(data=float(value)))


class RuleTopics:
    """Lives in each rig, so that the stack of every worker can read its own settings."""

    def __init__(self, node: Node) -> None:
        self._publish_active = ACTIVE_RULES.publisher(node)
        self._publish_conflict = RULE_CONFLICTS.publisher(node)
        self.begin()

    def begin(self) -> None:
        self._ids: tuple[int, ...] | None = None
        self._conflicts = 0

    def draw(self, judge: Judge, test: int, time: float) -> None:
        rules, settings = judge.activity.rules, judge.activity.settings
        if (ids := tuple(rule.id for rule in rules)) != self._ids:
            self._ids = ids
            values = {name: _plain(value) for name, value in settings.items()}
            self._publish_active(ActiveRules(test, time, ids, tuple(rule.name for rule in rules), values))
        for conflict in judge.rule_conflicts[self._conflicts :]:
            self._publish_conflict(conflict)
        self._conflicts = len(judge.rule_conflicts)


def _plain(value: object) -> float | str:
    if isinstance(value, bool | str):
        return str(value).lower()
    return float(value)  # type: ignore[arg-type]

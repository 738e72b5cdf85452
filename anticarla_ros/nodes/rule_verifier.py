"""The `rule_verifier` node."""

from collections.abc import Sequence

from rclpy.node import Node

from anticarla_ros.ros.interfaces import RESOLVE_RULES, VERIFY_RULES
from anticarla_ros.ros.spinning import NAMESPACE, spin
from anticarla_ros.rules import review


class RuleVerifierNode(Node):
    """Verifies and resolves the rules that it is sent, for the campaign or for anybody else."""

    def __init__(self) -> None:
        super().__init__("rule_verifier", namespace=NAMESPACE)
        VERIFY_RULES.serve(self, lambda call: review(call.rules))
        RESOLVE_RULES.serve(self, lambda call: review(call.rules, call.policy))


def main(_arguments: Sequence[str]) -> None:
    spin(RuleVerifierNode())

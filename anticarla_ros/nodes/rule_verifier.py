"""The `rule_verifier` node."""

from collections.abc import Sequence
from pathlib import Path

from rclpy.node import Node

from anticarla_ros.model import InputError, Place, RuleSources
from anticarla_ros.ros.interfaces import REPAIR, RESOLVE_RULES, VERIFY_RULES, RepairCampaign, RepairSummary
from anticarla_ros.ros.spinning import NAMESPACE, serve
from anticarla_ros.rules import review


class RuleVerifierNode(Node):
    """Verifies and resolves the rules that it is sent, for the campaign or for anybody else. It also repairs."""

    def __init__(self) -> None:
        super().__init__("rule_verifier", namespace=NAMESPACE)
        VERIFY_RULES.serve(self, lambda call: review(call.rules))
        RESOLVE_RULES.serve(self, lambda call: review(call.rules, call.policy))
        REPAIR.serve(self, self._repair)

    def _repair(self, call: RepairCampaign) -> RepairSummary:
        # Every campaign starts this node, and few need these.
        from anticarla_ros.findings import Workers
        from anticarla_ros.nodes import open_rig
        from anticarla_ros.repair import DEFAULT_BUDGET, RepairOptions, describe_repair, repair_campaign

        if not (call.folder and call.out):
            raise InputError(Place("out" if call.folder else "folder"), "it is empty; name a folder")
        asked = RepairOptions(Path(call.out).expanduser(), call.budget or DEFAULT_BUDGET, call.policy or "safer")
        found, rules = repair_campaign(Path(call.folder).expanduser(), asked, Workers(open_rig), self.get_logger().info)
        return RepairSummary(rules if found.rules else RuleSources(), found.accepted, describe_repair(found))


def main(_arguments: Sequence[str]) -> None:
    serve(RuleVerifierNode())

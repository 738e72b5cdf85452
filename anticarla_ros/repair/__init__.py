"""From a campaign's failures to driving rules that are found by driving, verified by Z3 and judged on new scenes."""

from anticarla_ros.repair.account import describe_repair
from anticarla_ros.repair.rounds import DEFAULT_BUDGET, RepairOptions, repair, repair_campaign

__all__ = ["DEFAULT_BUDGET", "RepairOptions", "describe_repair", "repair", "repair_campaign"]

"""Many tests: the loop over them, the store, and the workers."""

from anticarla_ros.campaign.admission import Verifier, admit_rules, warn_of_unheeded_rules
from anticarla_ros.campaign.attempts import settle
from anticarla_ros.campaign.budget import read_campaign, sampler_settings
from anticarla_ros.campaign.conduct import conduct
from anticarla_ros.campaign.database import DamagedStore, resume_command
from anticarla_ros.campaign.exits import ExitStatus, exit_status, run_to_exit
from anticarla_ros.campaign.file_kinds import read_agent, read_scenario
from anticarla_ros.campaign.loop import Campaign, Controls, Observer, replay_journal, seed_of
from anticarla_ros.campaign.overview import ScenarioTally, describe_miss, tally_scenarios
from anticarla_ros.campaign.plan import Plan, RunOptions
from anticarla_ros.campaign.pool import Pool, open_pool
from anticarla_ros.campaign.prepare import (
    carla_servers,
    check_setup,
    create_campaign,
    reopen_campaign,
)
from anticarla_ros.campaign.probability import Estimate, assumptions_of, describe_probability, estimate_of
from anticarla_ros.campaign.selection import check_agent, select_scenarios
from anticarla_ros.campaign.services import OpenRunner, Services, build_sampler, open_local_runner
from anticarla_ros.campaign.store import Store, Tell, installed_versions
from anticarla_ros.campaign.suite import Suite, restore_generator
from anticarla_ros.campaign.terminal import describe_infraction, describe_values

__all__ = [
    "Campaign",
    "Controls",
    "DamagedStore",
    "Estimate",
    "ExitStatus",
    "Observer",
    "OpenRunner",
    "Plan",
    "Pool",
    "RunOptions",
    "ScenarioTally",
    "Services",
    "Store",
    "Suite",
    "Tell",
    "Verifier",
    "admit_rules",
    "assumptions_of",
    "build_sampler",
    "carla_servers",
    "check_agent",
    "check_setup",
    "conduct",
    "create_campaign",
    "describe_infraction",
    "describe_miss",
    "describe_probability",
    "describe_values",
    "estimate_of",
    "exit_status",
    "installed_versions",
    "open_local_runner",
    "open_pool",
    "read_agent",
    "read_campaign",
    "read_scenario",
    "reopen_campaign",
    "replay_journal",
    "restore_generator",
    "resume_command",
    "run_to_exit",
    "sampler_settings",
    "seed_of",
    "select_scenarios",
    "settle",
    "tally_scenarios",
    "warn_of_unheeded_rules",
]

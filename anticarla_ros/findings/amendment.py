"""The set-up of a regression run: a campaign's, or the defaults, with what the options change."""

import logging
from dataclasses import replace
from pathlib import Path

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.campaign import (
    Plan,
    RunOptions,
    Suite,
    admit_rules,
    carla_servers,
    read_agent,
    warn_of_unheeded_rules,
)
from anticarla_ros.model import OutsideStack, RuleSources, Setup
from anticarla_ros.model.parameters import check_parameters
from anticarla_ros.rules import read_rules

_log = logging.getLogger(__name__)


def amended_setup(plan: Plan | None, options: RunOptions, simulator: str | None) -> Setup:
    """A `simulator` of None keeps the campaign's. The result runs in process if the campaign did, and still can."""
    if plan is None:
        if not options.agent:
            _log.warning("the default pilot drives these scenes; to test your own stack, add --agent and any --rules")
        setup = Setup(read_agent(options.agent or default_agent_file(), options.simulator))
    elif options.agent:
        setup = replace(plan.setup, agent=read_agent(options.agent, simulator or plan.setup.simulator))
    else:
        setup = plan.setup
        _warn_if_edited(plan)
    if plan and options.agent:
        for scenario in Suite(plan.sources_by_name).values():
            check_parameters(setup.agent, scenario.property_names, str(options.agent))
    if simulator or options.carla:
        setup = replace(setup, simulator=options.simulator, servers=carla_servers(options))
    setup = replace(setup, guard=setup.guard or options.guard)
    if options.rules or options.repairs or options.vocabulary or options.policy:
        earlier = (plan and plan.unresolved_rules) or setup.rules
        written = _merged(earlier, read_rules(options.rules, options.repairs, options.vocabulary))
        setup = replace(setup, rules=admit_rules(written, options))
        warn_of_unheeded_rules(setup.rules, setup.agent, guard=setup.guard)
    elif setup.guard:
        warn_of_unheeded_rules(setup.rules, setup.agent, guard=True)
    can_stay = not isinstance(setup.agent.stack, OutsideStack) and setup.simulator == "embedded"
    return replace(setup, in_process=options.in_process or (setup.in_process and can_stay))


def _warn_if_edited(plan: Plan) -> None:
    if Path(plan.agent_file).is_file() and load_agent(plan.agent_file, plan.setup.simulator) != plan.setup.agent:
        _log.warning("%s has changed since the campaign; name it with --agent to use it as it is now", plan.agent_file)


def _merged(earlier: RuleSources, given: RuleSources) -> RuleSources:
    """New permanent rules replace the permanent ones, and new repairs the repairs."""
    replaced = {file.repair for file in given.files}
    files = (*(file for file in earlier.files if file.repair not in replaced), *given.files)
    return RuleSources(tuple(sorted(files, key=lambda file: file.repair)), given.vocabularies or earlier.vocabularies)

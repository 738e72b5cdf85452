"""Reads and checks all that a campaign needs, before anything is started or written."""

import itertools
import re
import shlex
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.campaign.admission import Verifier, admit_rules, warn_of_unheeded_rules
from anticarla_ros.campaign.budget import MAX_TESTS, read_campaign, sampler_settings
from anticarla_ros.campaign.file_kinds import read_agent, read_scenario
from anticarla_ros.campaign.plan import Plan, RunOptions
from anticarla_ros.campaign.selection import select_scenarios
from anticarla_ros.campaign.store import Store
from anticarla_ros.model import (
    CarlaServer,
    InputError,
    OutsideStack,
    Place,
    Setup,
)
from anticarla_ros.rules import read_rules, review

_RELEASED_HERE = (MAX_TESTS, read_campaign, read_scenario)

MAX_WORKERS = 100
"""Each has a ROS domain of its own, and there are 101 of those that are safe on Linux."""


def create_campaign(options: RunOptions, verifier: Verifier = review) -> Store:
    """A new campaign with no test done, held for writing."""
    agent_file = options.agent or default_agent_file()
    agent = read_agent(agent_file, options.simulator)
    setup = Setup(agent, options.simulator, carla_servers(options), in_process=options.in_process, guard=options.guard)
    chosen = select_scenarios(options, agent, str(agent_file))
    workers = (len(setup.servers) or None) if options.workers is None else options.workers
    check_setup(setup, 1 if workers is None else workers)
    sampler = sampler_settings(options, chosen.space, chosen.scenarios)
    written = read_rules(options.rules, options.repairs, options.vocabulary)
    setup = replace(setup, rules=admit_rules(written, options, verifier))
    warn_of_unheeded_rules(setup.rules, setup.agent, guard=setup.guard)
    unresolved = written if options.policy else None
    label = " ".join(options.label.encode(errors="replace").decode().split())
    plan = Plan(chosen.name, chosen.sources, sampler, setup, str(agent_file.resolve()), workers, unresolved, label)
    return Store.create(options.out or new_folder(chosen.name), replace(plan, left_out=chosen.left_out))


def reopen_campaign(folder: Path, *, force: bool = False) -> Store:
    """An interrupted campaign, held for writing. With `force`, it goes on with its agent file as that is now."""
    with ExitStack() as on_failure:
        store = on_failure.enter_context(Store.open(folder, write=True))
        if origin := store.plan.origin:
            raise InputError(Place(str(folder)), f"this is no search to resume; run `anticarla {origin}` again")
        _follow_agent_file(store, force=force)
        on_failure.pop_all()
    return store


def _follow_agent_file(store: Store, *, force: bool) -> None:
    plan = store.plan
    if (
        Path(plan.agent_file).is_file()
        and (agent := load_agent(plan.agent_file, plan.setup.simulator)) != plan.setup.agent
    ):
        if not force:
            message = (
                f"the agent has changed since {store.folder} began; undo that, or add --force to mix the two in it"
            )
            raise InputError(Place(plan.agent_file, 1), message)
        store.replace_plan(replace(plan, setup=replace(plan.setup, agent=agent)))


def carla_servers(options: RunOptions) -> tuple[CarlaServer, ...]:
    if options.simulator != "carla":
        return ()
    server = CarlaServer(restart_command=tuple(shlex.split(options.carla_restart)), wet_grip=options.carla_wet_grip)
    return tuple(_at_address(server, address) for address in options.carla) or (server,)


def _at_address(server: CarlaServer, address: str) -> CarlaServer:
    host, _, port = address.partition(":")
    if port and not (port.isdecimal() and 0 < int(port) < 2**16 - 1):
        raise InputError(Place("--carla"), f"'{port}' is not a port; write the server as in 127.0.0.1:2000")
    return replace(server, host=host or server.host, port=int(port or server.port))


def check_setup(setup: Setup, workers: int) -> None:
    """Refuses options that cannot go together."""
    stack = setup.agent.stack
    if not 1 <= workers <= MAX_WORKERS:
        raise InputError(Place("--workers"), f"{workers} is out of range; use 1 to {MAX_WORKERS}")
    if setup.in_process and (isinstance(stack, OutsideStack) or setup.simulator == "carla"):
        raise InputError(Place("--in-process"), "a stack of ROS nodes, and CARLA, need the ROS graph; remove it")
    if isinstance(stack, OutsideStack) and not stack.commands and workers > 1:
        fix = "use one worker, or let the agent file start the stack by 'launch' or 'commands'"
        raise InputError(Place("--workers"), f"an external stack can serve only one worker; {fix}")
    if setup.simulator == "carla" and len(set(setup.servers)) < workers:
        raise InputError(Place("--carla"), f"each worker needs a CARLA server of its own; name {workers} of them")


def new_folder(name: str) -> Path:
    stem = re.sub(r"\W+", "_", name).strip("_")[:60] or "campaign"
    stamp = datetime.now().astimezone().strftime("%Y%m%d-%H%M%S")
    folders = (Path("runs", f"{stem}-{stamp}" + (f"-{n}" if n > 1 else "")) for n in itertools.count(1))
    return next(folder for folder in folders if not folder.exists())

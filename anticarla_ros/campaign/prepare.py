"""Reads and checks all that a campaign needs, before anything is started or written."""

import itertools
import re
import shlex
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.campaign.admission import Verifier, admit_rules, warn_of_unheeded_rules
from anticarla_ros.campaign.plan import Plan, RunOptions
from anticarla_ros.campaign.store import Store
from anticarla_ros.files import data_path
from anticarla_ros.model import (
    CarlaServer,
    InputError,
    OutsideStack,
    Place,
    Record,
    SamplerSettings,
    Setup,
    Space,
)
from anticarla_ros.rules import read_rules, review
from anticarla_ros.sampling import load_sampler
from anticarla_ros.sdl import load_scenario

MAX_TESTS = 10**6
MAX_WORKERS = 100
"""Each has a ROS domain of its own, and there are 101 of those that are safe on Linux."""


def create_campaign(options: RunOptions, verifier: Verifier = review) -> Store:
    """A new campaign with no test done, held for writing."""
    scenario = load_scenario(options.scene or data_path("sdl/scenes/demo.sdl"))
    agent_file = options.agent or default_agent_file()
    setup = Setup(load_agent(agent_file), options.simulator, carla_servers(options), in_process=options.in_process)
    scenario.check_sensors(setup.agent.sensors)
    workers = (len(setup.servers) or None) if options.workers is None else options.workers
    check_setup(setup, 1 if workers is None else workers)
    sampler = sampler_settings(options, scenario.space)
    written = read_rules(options.rules, options.repairs, options.vocabulary)
    setup = replace(setup, rules=admit_rules(written, options, verifier))
    warn_of_unheeded_rules(setup.rules, setup.agent)
    unresolved = written if options.policy else None
    label = " ".join(options.label.encode(errors="replace").decode().split())
    plan = Plan(scenario.name, scenario.sources, sampler, setup, str(agent_file.resolve()), workers, unresolved, label)
    return Store.create(options.out or _new_folder(scenario.name), plan)


def reopen_campaign(folder: Path, *, force: bool = False) -> Store:
    """An interrupted campaign, held for writing. With `force`, it goes on with its agent file as that is now."""
    store = Store.open(folder, write=True)
    plan = store.plan
    if Path(plan.agent_file).is_file() and (agent := load_agent(plan.agent_file)) != plan.setup.agent:
        if not force:
            store.close()
            message = f"the agent has changed since {folder} began; undo that, or add --force to mix the two in it"
            raise InputError(Place(plan.agent_file, 1), message)
        store.replace_plan(replace(plan, setup=replace(plan.setup, agent=agent)))
    return store


def sampler_settings(options: RunOptions, space: Space) -> SamplerSettings:
    """Options on the command line win over the sampler file."""
    settings = load_sampler(options.sampler, space, read_campaign)
    tests = settings.tests if options.tests is None else options.tests
    seed = settings.seed if options.seed is None else options.seed
    if not 1 <= tests <= MAX_TESTS:
        raise InputError(Place("--tests"), f"{tests} is out of range; use 1 to {MAX_TESTS:,}")
    if not 0 <= seed < 2**32:
        raise InputError(Place("--seed"), f"{seed} is out of range; use 0 to {2**32 - 1}")
    return replace(settings, tests=tests, seed=seed)


def read_campaign(folder: Path) -> list[Record]:
    """The tests of an earlier campaign, for a sampler's warm start."""
    with Store.open(folder) as store:
        return list(store.records())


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
        raise InputError(Place("--in-process"), "only the builtin pilot on the embedded simulator runs so; remove it")
    if isinstance(stack, OutsideStack) and not stack.commands and workers > 1:
        fix = "use one worker, or let the agent file start the stack by 'launch' or 'commands'"
        raise InputError(Place("--workers"), f"an external stack can serve only one worker; {fix}")
    if setup.simulator == "carla" and len(set(setup.servers)) < workers:
        raise InputError(Place("--carla"), f"each worker needs a CARLA server of its own; name {workers} of them")


def _new_folder(name: str) -> Path:
    stem = re.sub(r"\W+", "_", name).strip("_")[:60] or "campaign"
    stamp = datetime.now().astimezone().strftime("%Y%m%d-%H%M%S")
    folders = (Path("runs", f"{stem}-{stamp}" + (f"-{n}" if n > 1 else "")) for n in itertools.count(1))
    return next(folder for folder in folders if not folder.exists())

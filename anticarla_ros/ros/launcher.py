"""Runs the process list where there is no `ros2 launch`."""

import json
import time
from collections.abc import Mapping
from contextlib import closing

from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.processes.supervisor import Child, Supervisor
from anticarla_ros.ros.domain import user_domain
from anticarla_ros.ros.entry import CAMPAIGN_GRACE, interrupt_once, node_command
from anticarla_ros.ros.process_list import RESPAWN_DELAY, SERVERS


def launch(options: Mapping[str, object]) -> int:
    """Runs a campaign node with these parameters, and the nodes that serve it. Gives its exit status."""
    user_domain()  # A bad one is reported here, once, and not by every node.
    interrupt_once()
    with closing(Supervisor()) as supervisor:
        campaign = supervisor.start("campaign", node_command("campaign", *_parameters(options)))
        try:
            _serve_until_end(campaign, supervisor)
        except KeyboardInterrupt:
            supervisor.stop(campaign, grace=CAMPAIGN_GRACE)
            return max(campaign.process.wait() or 0, 130)
        finally:
            supervisor.stop(campaign, grace=CAMPAIGN_GRACE)
        if (status := campaign.process.wait() or 0) < 0:
            raise EnvironmentFailure(f"{campaign.ending()}. Finished tests are kept; go on with `anticarla resume`")
        return status


def _parameters(options: Mapping[str, object]) -> list[str]:
    """Each is quoted as text or a list of texts, or ROS would guess a type for a folder named `1.10` or `no`."""
    arguments = ["--ros-args"]
    for name, value in options.items():
        if value not in (None, ()):
            text = [str(item) for item in value] if isinstance(value, tuple) else str(value)
            arguments += ["--param", f"{name}:={json.dumps(text, ensure_ascii=False)}"]
    return arguments


def _serve_until_end(campaign: Child, supervisor: Supervisor) -> None:
    servers = {name: supervisor.start(name, node_command(name)) for name in SERVERS}
    while not campaign.ending():
        supervisor.check()
        for name, server in servers.items():
            if server.ending():
                supervisor.stop(server)
                servers[name] = supervisor.start(name, node_command(name))
        time.sleep(RESPAWN_DELAY)

"""The ROS nodes, one file each, and the ways to start them.

Importing this package loads nothing else, so that a node's process can take Ctrl-C from its start.
"""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from anticarla_ros.campaign import RunOptions
    from anticarla_ros.model import Runner, Setup

__all__ = ["open_rig", "resume_graph", "run_graph"]


def run_graph(options: "RunOptions") -> int:
    """Runs a new campaign, and gives its exit status."""
    from anticarla_ros.ros.launcher import launch

    return launch(vars(options))


def resume_graph(folder: Path, *, force: bool, workers: int | None, cluster: str | None, fail_on_findings: bool) -> int:
    """Finishes an interrupted campaign, and gives its exit status."""
    from anticarla_ros.ros.launcher import launch

    return launch(
        {"resume": folder, "force": force, "workers": workers, "cluster": cluster, "fail_on_findings": fail_on_findings}
    )


def open_rig(setup: "Setup", worker: int) -> "Runner":
    """Starts a simulator, a scorer and the stack on the ROS graph. Worker 0 uses the user's ROS domain."""
    from anticarla_ros.ros.rig.runner import Rig

    return Rig(setup, worker)

"""The processes of a campaign and their options: one description for the launch file and for `anticarla run`."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches

SERVERS = ("sampler", "scenario_generator", "rule_verifier")
"""Nodes that are started again whenever they end. Beside them runs `campaign`, whose end is the end of all."""
RESPAWN_DELAY = 0.2  # s

OPTIONS = {
    "scene": "Scenario files or folders, library or library/FAMILY, separated by commas. Default: the demo scene.",
    "agent": "The agent file: the stack under test and its sensors. Default: the builtin pilot.",
    "sampler": "A sampler's name, a sampler file or a CSV file of scenes. Default: niche.",
    "tests": "How many tests to run. Default: the sampler file's, or 100, or 6 for each scenario of a larger suite.",
    "seed": "The seed of the sampler and of the traffic. Default: the sampler file's, or 0.",
    "out": "The campaign's folder. Default: a new one in runs/.",
    "rules": "Rule files, separated by commas.",
    "repairs": "Files of repair rules, separated by commas.",
    "vocabulary": "Files that extend the rules' vocabulary, separated by commas.",
    "policy": "How conflicts between rules are resolved before the campaign.",
    "allow_conflicts": "true to run even though rules conflict.",
    "simulator": "embedded (the default) or carla.",
    "carla": "A CARLA server for each worker, as host:port, separated by commas. Default: 127.0.0.1:2000.",
    "carla_restart": "A command that restarts a CARLA server that has died.",
    "carla_wet_grip": "true to lower the grip of wet roads on CARLA too.",
    "in_process": "true to do everything inside the campaign node; not for a stack of ROS nodes.",
    "workers": "How many tests run at a time. Default: 1.",
    "cluster": "The address of a Dask scheduler whose workers run the tests.",
    "fail_on_findings": "true to fail when a test has failed.",
    "label": "A name for the build under test, such as a commit. The start line and the report show it.",
    "requirements": "Files of `expect` lines that hold in every test, separated by commas.",
    "town": "A map (.xodr) on which every scenario runs in place of its own.",
    "ego": "The entity of an OpenSCENARIO file that the stack drives.",
    "estimate": "true to draw the tests for an estimate of the probability of failure, as `anticarla estimate` does.",
    "guard": "true to enforce the rules on any stack, by braking. The guard reads ground truth.",
    "resume": "The folder of an interrupted campaign to finish, instead of beginning one.",
    "force": "true to resume with an agent file that has changed.",
}
"""The campaign node's parameters, which are the launch file's arguments. An empty one has its default."""


def misspelt_arguments(given: Iterable[str]) -> Iterator[str]:
    """Warnings. Launch takes any argument in silence, and one that is like none of ours may be another file's."""
    for name in given:
        if name not in OPTIONS and (close := get_close_matches(name.lower().lstrip("-"), OPTIONS, n=1, cutoff=0.7)):
            yield f"'{name}' is not an argument of anticarla, and is ignored; did you mean '{close[0]}:='?"

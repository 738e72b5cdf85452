"""Arguments and options that several commands share."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from anticarla_ros.campaign import RunOptions

Folder = Annotated[Path, Argument(metavar="DIR", help="A campaign's folder.")]
PATHS_HELP = "Scenario files (.sdl, .xosc), folders of them, library or library/FAMILY."
Town = Annotated[Path | None, Option(metavar="FILE", help="A map (.xodr) for every scenario, in place of its own.")]
Ego = Annotated[str | None, Option(metavar="NAME", help="The entity of an OpenSCENARIO file that the stack drives.")]
Agent = Annotated[Path | None, Option(metavar="FILE", help="The agent file: the stack under test and its sensors.")]
Sampler = Annotated[
    str | None,
    Option(
        metavar="NAME|FILE",
        help="manual, random, grid, halton, rns, gbo, niche, package.module:Class, or a sampler file. Default: niche.",
    ),
]
Tests = Annotated[
    int | None,
    Option(metavar="N", help="How many tests. Default: the sampler file's, or 100; in a suite, at least 6 a scenario."),
]
Seed = Annotated[int | None, Option(metavar="N", help="Fixes the samples and the traffic. Default: 0.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="The campaign's folder. Default: a new one in runs/.")]
Rules = Annotated[list[Path] | None, Option(metavar="FILE", help="Permanent driving rules. May be repeated.")]
Repairs = Annotated[list[Path] | None, Option(metavar="FILE", help="Temporary repair rules. May be repeated.")]
Vocabulary = Annotated[list[Path] | None, Option(metavar="FILE", help="More words for rules. May be repeated.")]
Policy = Annotated[str | None, Option(metavar="NAME", help="Resolves rule conflicts, as `rules resolve` does.")]
AllowConflicts = Annotated[bool, Option("--allow-conflicts", help="Drive even though rules conflict.")]
Guard = Annotated[
    bool, Option("--guard", help="Enforce the rules on any stack, by braking. The guard reads ground truth.")
]
Requirements = Annotated[
    list[Path] | None, Option(metavar="FILE", help="`expect` lines that hold in every test. May be repeated.")
]
Label = Annotated[str, Option(metavar="TEXT", help="A name for the build under test, such as a commit.")]
Simulator = Annotated[Literal["embedded", "carla"], Option(help="What drives the scenes.")]
Carla = Annotated[
    list[str] | None, Option(metavar="HOST:PORT", help="A CARLA server for each worker. Default: 127.0.0.1:2000.")
]
CarlaRestart = Annotated[str, Option(metavar="COMMAND", help="Restarts a CARLA server that has died.")]
CarlaWetGrip = Annotated[bool, Option("--carla-wet-grip", help="Lower the grip of wet roads on CARLA too.")]
InProcess = Annotated[bool, Option("--in-process", help="Run without ROS. Not for a stack of ROS nodes.")]
Workers = Annotated[int | None, Option(metavar="N", help="Tests to run at once. Default: 1, or all of a cluster's.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler, such as tcp://127.0.0.1:8786.")]
FailOnFindings = Annotated[
    bool, Option("--fail-on-findings", help="Exit with 1 if a test fails, and with 3 if an error is left.")
]


def run_options(arguments: Mapping[str, Any]) -> RunOptions:
    """Those of a command's arguments that are fields of `RunOptions`. None stands for the default."""
    given = {field.name: arguments[field.name] for field in fields(RunOptions) if arguments.get(field.name) is not None}
    lists: dict[str, Any] = {name: tuple(value) for name, value in given.items() if isinstance(value, list)}
    return RunOptions(**given | lists)

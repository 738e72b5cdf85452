"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
Requirements = Annotated[
    list[Path] | None, Option(metavar="FILE", help="`expect` lines that hold in every test. May be repeated.")
]
Label = Annotated[str, Option(metavar="TEXT", help="A name for the build under test, such as a commit.")]
InProcess = Annotated[bool, Option("--in-process", help="Run without ROS. Not for a stack of ROS nodes.")]
Workers = Annotated[int | None, Option(metavar="N", help="Tests to run at once. Default: 1, or all of a cluster's.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler, such as tcp://127.0.0.1:8786.")]
FailOnFindings = Annotated[
    bool, Option("--fail-on-findings", help="Exit with 1 if a test fails, and with 3 if an error is left.")
]

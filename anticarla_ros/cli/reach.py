"""`anticarla rules reach`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from anticarla_ros.campaign import ExitStatus, RunOptions, Services, create_campaign
from anticarla_ros.cli import options
from anticarla_ros.findings.reach import Reach, reach_conflicts
from anticarla_ros.model import InputError, Place, Status
from anticarla_ros.nodes import open_rig


def reach(  # noqa: PLR0913
    files: Annotated[list[Path] | None, Argument(metavar="FILE...", help="Files of permanent rules.")] = None,
    *,
    repairs: options.Repairs = None,
    vocabulary: options.Vocabulary = None,
    scene: Annotated[Path | None, Option(metavar="FILE", help="The scenario. Default: the demo scene.")] = None,
    agent: options.Agent = None,
    tests: Annotated[int, Option(metavar="N", help="The most drives.")] = 30,
    seed: options.Seed = None,
    out: options.Out = None,
    in_process: options.InProcess = False,
    workers: options.Workers = None,
) -> None:
    """Search a scenario for a drive that reaches each conflict. Exits with 1 if one is reproduced."""
    if not files and not repairs:
        raise InputError(Place("FILE"), "no rules were given; name a rule file")
    asked = RunOptions(
        scene=scene,
        agent=agent,
        sampler="halton",
        tests=tests,
        seed=seed,
        out=out,
        rules=tuple(files or ()),
        repairs=tuple(repairs or ()),
        vocabulary=tuple(vocabulary or ()),
        allow_conflicts=True,
        in_process=in_process,
        workers=workers,
    )
    with create_campaign(asked) as store:
        reaches = reach_conflicts(store, Services() if in_process else Services(runner=open_rig))
        counts = store.counts()
        driven = counts.total() - counts[Status.ERROR]
    echo("\n".join(_line(found, store.folder, driven) for found in reaches) or "the rules have no conflict")
    if any(found.test for found in reaches):
        raise Exit(ExitStatus.FOUND)
    raise Exit(ExitStatus.ENVIRONMENT if counts[Status.ERROR] else ExitStatus.DONE)


def _line(found: Reach, folder: Path, driven: int) -> str:
    rules = " and ".join(map(str, found.conflict.rules))
    if found.test:
        return f"reproduced in test {found.test} of {folder}, at {found.time:.2f} s: {rules}"
    return f"not reached ({found.obstacle or f'in {driven} tests'}): {rules}"

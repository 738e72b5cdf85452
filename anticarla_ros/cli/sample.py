"""`anticarla sample`."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, echo

from anticarla_ros.campaign import RunOptions, build_sampler, read_scenario, sampler_settings
from anticarla_ros.cli import options
from anticarla_ros.model import Exhausted


def sample(
    scene: Annotated[Path, Argument(metavar="SCENE", help="An SDL file.")],
    *,
    sampler: options.Sampler = RunOptions.sampler,
    tests: options.Tests = None,
    seed: options.Seed = None,
) -> None:
    """Print a sampler's values, one JSON object a line. Nothing is driven, so an adaptive one only explores."""
    space = read_scenario(scene).space
    settings = sampler_settings(RunOptions(sampler=sampler, tests=tests, seed=seed), space)
    source = build_sampler(settings, space)
    with suppress(Exhausted):
        for _ in range(settings.tests):
            echo(json.dumps(dict(source.ask().values)))

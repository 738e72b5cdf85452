"""`anticarla sample`."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, echo

from anticarla_ros.campaign import RunOptions, build_sampler, sampler_settings, select_scenarios
from anticarla_ros.cli import options
from anticarla_ros.model import Exhausted


def sample(
    scene: Annotated[list[Path], Argument(metavar="PATH...", help=options.PATHS_HELP)],
    *,
    sampler: options.Sampler = RunOptions.sampler,
    tests: options.Tests = None,
    seed: options.Seed = None,
    ego: options.Ego = None,
) -> None:
    """Print a sampler's values, one JSON object a line. Nothing is driven, so an adaptive one only explores.

    In a suite, each line also has its `scenario`.
    """
    asked = options.run_options(locals())
    chosen = select_scenarios(asked)
    settings = sampler_settings(asked, chosen.space, chosen.scenarios)
    source = build_sampler(settings, chosen.space)
    with suppress(Exhausted):
        for _ in range(settings.tests):
            echo(json.dumps(dict(source.ask().values)))

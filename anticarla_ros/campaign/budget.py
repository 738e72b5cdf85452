"""A campaign's sampler, budget and seed, from its options and its scenarios."""

import logging
import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from anticarla_ros.campaign.file_kinds import top_keys
from anticarla_ros.campaign.plan import RunOptions
from anticarla_ros.campaign.probability import why_no_estimate
from anticarla_ros.campaign.store import Store
from anticarla_ros.campaign.suite import SuiteSpace
from anticarla_ros.model import InputError, Place, Record, SamplerSettings, Space
from anticarla_ros.sampling import load_sampler
from anticarla_ros.sampling.importance import IMPORTANCE, allowed_shares
from anticarla_ros.sdl import Scenario

MAX_TESTS = 10**6
MAX_LISTED = 200_000
"""Scenes of OpenSCENARIO files. The store holds the list."""
TESTS_PER_SCENARIO = 6
"""A suite's default budget, where that is more than a single scenario's."""
MOST_PLAIN_TESTS = 500
"""Up to this budget, an estimate gains nothing by learning."""
_FEWEST_TO_LEARN = 100
_LEAST_ALLOWED = 0.01
"""The share of scenes that must meet all `require` lines at once, for importance sampling."""

_log = logging.getLogger(__name__)


def sampler_settings(
    options: RunOptions, space: Space, scenarios: Mapping[str, Scenario] | None = None
) -> SamplerSettings:
    """Options on the command line win over the sampler file, and a sampler over the scenes that `scenarios` list."""
    given = options.sampler or ("halton" if options.estimate else SamplerSettings.name)
    if given.lower() == IMPORTANCE:
        settings = SamplerSettings(IMPORTANCE)
    else:
        settings = (
            _for_suite(given, space) if isinstance(space, SuiteSpace) else load_sampler(given, space, read_campaign)
        )
    tests = settings.tests if options.tests is None else options.tests
    seed = settings.seed if options.seed is None else options.seed
    if not 1 <= tests <= MAX_TESTS:
        raise InputError(Place("--tests"), f"{tests} is out of range; use 1 to {MAX_TESTS:,}")
    if not 0 <= seed < 2**32:
        raise InputError(Place("--seed"), f"{seed} is out of range; use 0 to {2**32 - 1}")
    if scenarios and not (options.sampler or options.estimate):
        settings = _with_listed(settings, options, space, scenarios)
        tests = options.tests or settings.tests
    if isinstance(space, SuiteSpace) and tests < len(space.spaces):
        _log.warning("%d of the %d scenarios get no test; raise --tests", len(space.spaces) - tests, len(space.spaces))
    settings = replace(settings, tests=tests, seed=seed)
    return _for_estimate(settings, options, space) if options.estimate or settings.name == IMPORTANCE else settings


def _with_listed(
    settings: SamplerSettings, options: RunOptions, space: Space, scenarios: Mapping[str, Scenario]
) -> SamplerSettings:
    """An OpenSCENARIO file's own scenes run in its order, and the default budget has room for all of them."""
    listed: dict[str, list[dict[str, Any]]] = {}
    room = options.tests or MAX_LISTED + 1
    for name, scenario in scenarios.items():
        if (scenes := scenario.listed(options.seed, None if len(scenarios) > 1 else options.tests)) is not None:
            listed[name] = list(map(dict, islice(scenes, min(room, MAX_LISTED + 1))))
        if sum(map(len, listed.values())) > MAX_LISTED:
            message = f"more than the limit of {MAX_LISTED:,} scenes are listed; lower --tests, or name a --sampler"
            raise InputError(Place(scenario.sources.main), message)
    if not listed:
        return settings
    count, drawn = sum(map(len, listed.values())), len(scenarios) - len(listed)
    if not isinstance(space, SuiteSpace):
        if options.tests and options.tests > count:
            _log.warning("the file lists only %d scenes, so no more are run; for more, name a --sampler", count)
        return SamplerSettings("manual", count, options={"scenes": next(iter(listed.values()))})
    more = drawn and max(SamplerSettings.tests, TESTS_PER_SCENARIO * drawn)
    return replace(settings, name=settings.name if drawn else "manual", tests=count + more, listed=listed)


def _for_estimate(settings: SamplerSettings, options: RunOptions, space: Space) -> SamplerSettings:
    if problem := why_no_estimate(settings, list(space.spaces.values()) if isinstance(space, SuiteSpace) else [space]):
        raise InputError(Place("estimate"), problem)
    if isinstance(space, SuiteSpace) or not space.parameters:
        obstacle = "one scenario that samples something"
    elif settings.tests < _FEWEST_TO_LEARN:
        obstacle = f"at least {_FEWEST_TO_LEARN} tests"
    elif math.prod(allowed_shares(space)) < _LEAST_ALLOWED:
        obstacle = f"`require` lines that allow at least {_LEAST_ALLOWED:.0%} of the drawn scenes"
    else:
        return (
            replace(settings, name=IMPORTANCE)
            if not options.sampler and settings.tests > MOST_PLAIN_TESTS
            else settings
        )
    if settings.name == IMPORTANCE:
        raise InputError(Place("--sampler"), f"importance sampling needs {obstacle}; use halton")
    return settings


def _for_suite(given: str, space: SuiteSpace) -> SamplerSettings:
    """Every scenario gets a sampler with the same options, so they must suit each."""
    for name, own in space.spaces.items():
        try:
            settings = load_sampler(given, own, read_campaign)
        except InputError as error:
            load_sampler(given, None, read_campaign)  # A mistake that is no scenario's doing is reported as it is.
            raise InputError(error.place, f"{error.message} (for the scenario {name})") from error
        if "warm_start" in map(str.lower, settings.options):
            raise InputError(Place(given), "a warm start is for one scenario; remove it, or run that scenario alone")
    if settings.name == "manual":
        has_budget = Path(given).suffix.lower() != ".csv" and "tests" in top_keys(Path(given))
        return settings if has_budget else replace(settings, tests=settings.tests * len(space.spaces))
    if Path(given).is_file() and "tests" in top_keys(Path(given)):
        return settings
    return replace(settings, tests=max(settings.tests, TESTS_PER_SCENARIO * len(space.spaces)))


def read_campaign(folder: Path) -> list[Record]:
    """The tests of an earlier campaign, for a sampler's warm start."""
    with Store.open(folder) as store:
        return list(store.records())

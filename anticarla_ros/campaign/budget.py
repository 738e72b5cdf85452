"""A campaign's sampler, budget and seed, from its options and its scenarios."""

import logging
import math
from dataclasses import replace
from pathlib import Path

from anticarla_ros.campaign.file_kinds import top_keys
from anticarla_ros.campaign.plan import RunOptions
from anticarla_ros.campaign.probability import why_no_estimate
from anticarla_ros.campaign.store import Store
from anticarla_ros.campaign.suite import SuiteSpace
from anticarla_ros.model import InputError, Place, Record, SamplerSettings, Space
from anticarla_ros.sampling import load_sampler
from anticarla_ros.sampling.importance import IMPORTANCE, allowed_shares

MAX_TESTS = 10**6
TESTS_PER_SCENARIO = 6
"""A suite's default budget, where that is more than a single scenario's."""
MOST_PLAIN_TESTS = 500
"""Up to this budget, an estimate gains nothing by learning."""
_FEWEST_TO_LEARN = 100
_LEAST_ALLOWED = 0.01
"""The share of scenes that must meet all `require` lines at once, for importance sampling."""

_log = logging.getLogger(__name__)


def sampler_settings(options: RunOptions, space: Space) -> SamplerSettings:
    """Options on the command line win over the sampler file."""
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
    if isinstance(space, SuiteSpace) and tests < len(space.spaces):
        _log.warning("%d of the %d scenarios get no test; raise --tests", len(space.spaces) - tests, len(space.spaces))
    settings = replace(settings, tests=tests, seed=seed)
    return _for_estimate(settings, options, space) if options.estimate or settings.name == IMPORTANCE else settings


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

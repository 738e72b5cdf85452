"""Samplers by name."""

from collections.abc import Mapping
from typing import Any

from anticarla_ros.files import Document, Schema
from anticarla_ros.model import InputError, Place, Sampler, SamplerSettings, Space, suggest
from anticarla_ros.sampling.base import Search
from anticarla_ros.sampling.gbo import GboSampler
from anticarla_ros.sampling.grid import GridSampler
from anticarla_ros.sampling.manual import ManualSampler
from anticarla_ros.sampling.niche import NicheSampler
from anticarla_ros.sampling.passive import HaltonSampler, RandomSampler
from anticarla_ros.sampling.plug_in import PlugIn, plug_in_options
from anticarla_ros.sampling.rns import RnsSampler

_SAMPLERS: dict[str, Any] = {
    "manual": ManualSampler,
    "random": RandomSampler,
    "grid": GridSampler,
    "halton": HaltonSampler,
    "rns": RnsSampler,
    "gbo": GboSampler,
    "niche": NicheSampler,
}
SAMPLER_NAMES = tuple(_SAMPLERS)


def make_sampler(
    name: str,
    space: Space,
    seed: int = 0,
    *,
    tests: int | None = None,
    gradual: bool = False,
    options: Mapping[str, Any] | None = None,
) -> Sampler:
    """A sampler of `SAMPLER_NAMES`, or the user's `package.module:Class`.

    `tests` is the budget to plan for; asking for more is allowed. The same arguments, asks and tells give the
    same trials.
    """
    if seed < 0:
        raise InputError(Place("seed"), f"the seed is {seed}; use 0 or more")
    search = Search(space, seed, tests or SamplerSettings.tests, gradual)
    checked = check_options(name, Place("sampler"), Document("options", None), dict(options or {}))
    return build(name, search, checked)


def check_options(name: str, named_at: Place, document: Document, options: dict[str, Any]) -> Schema:
    """Checks all that needs no space. `document` is where the options came from."""
    if ":" in name:
        return plug_in_options(name, named_at, document, options)
    if name.lower() not in _SAMPLERS:
        raise InputError(named_at, f"unknown sampler '{name}'; {suggest(name, _SAMPLERS)}")
    return document.check(_SAMPLERS[name.lower()].schema, "options", section=options)


def build(name: str, search: Search, options: Any) -> Sampler:
    return PlugIn(search, options, name) if ":" in name else _SAMPLERS[name.lower()](search, options)

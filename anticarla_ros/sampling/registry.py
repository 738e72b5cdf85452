"""Samplers by name."""

from collections.abc import Mapping
from typing import Any

from anticarla_ros.files import Document, Schema
from anticarla_ros.model import InputError, Place, Sampler, SamplerSettings, Space, suggest
from anticarla_ros.model.registry import Registry
from anticarla_ros.sampling.base import Search
from anticarla_ros.sampling.gbo import GboSampler
from anticarla_ros.sampling.grid import GridSampler
from anticarla_ros.sampling.manual import ManualSampler
from anticarla_ros.sampling.niche import NicheSampler
from anticarla_ros.sampling.passive import HaltonSampler, RandomSampler
from anticarla_ros.sampling.plug_in import PlugIn, plug_in_options
from anticarla_ros.sampling.rns import RnsSampler

_BUILTIN: dict[str, Any] = {
    "manual": ManualSampler,
    "random": RandomSampler,
    "grid": GridSampler,
    "halton": HaltonSampler,
    "rns": RnsSampler,
    "gbo": GboSampler,
    "niche": NicheSampler,
}
SAMPLER_NAMES = tuple(_BUILTIN)
SAMPLERS = Registry("samplers", type, _BUILTIN)
"""Another package adds a class of the same form as a `package.module:Class`, under a name in lower case."""


def make_sampler(
    name: str,
    space: Space,
    seed: int = 0,
    *,
    tests: int | None = None,
    gradual: bool = False,
    options: Mapping[str, Any] | None = None,
) -> Sampler:
    """A sampler of `SAMPLERS`, or the user's `package.module:Class`.

    `tests` is the budget to plan for; asking for more is allowed. The same arguments, asks and tells give the
    same trials.
    """
    if seed < 0:
        raise InputError(Place("seed"), f"the seed is {seed}; use 0 or more")
    search = Search(space, seed, tests or SamplerSettings.tests, gradual)
    checked = check_options(name, Place("sampler"), Document("options", None), dict(options or {}))
    return build(name, search, checked)


def describe_draws(name: str) -> str:
    """The `wording` of a sampler that takes no notice of results. Empty for any other, or one that is not installed."""
    return getattr(SAMPLERS.get(name.lower()), "wording", "")


def check_options(name: str, named_at: Place, document: Document, options: dict[str, Any]) -> Schema:
    """Checks all that needs no space. `document` is where the options came from."""
    if name.lower() in _BUILTIN:
        return document.check(_BUILTIN[name.lower()].schema, "options", section=options)
    if ":" not in name and name.lower() not in SAMPLERS:
        raise InputError(named_at, f"unknown sampler '{name}'; {suggest(name, SAMPLERS)}")
    return plug_in_options(name, named_at, document, options, SAMPLERS.get(name.lower()))


def build(name: str, search: Search, options: Any) -> Sampler:
    if name.lower() in _BUILTIN:
        return _BUILTIN[name.lower()](search, options)
    return PlugIn(search, options, name, SAMPLERS.get(name.lower()))

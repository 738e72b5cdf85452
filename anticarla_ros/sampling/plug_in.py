"""A user's own sampler, named as `package.module:Class` or added through an entry point."""

import inspect
import pkgutil
from typing import Any

from pydantic import ConfigDict

from anticarla_ros.files import Document
from anticarla_ros.model import InputError, Place, Sampler, Trial
from anticarla_ros.sampling.axes import Box, Floats
from anticarla_ros.sampling.base import BaseSampler, Search
from anticarla_ros.sampling.options import OptionError, Options, complete_values


class PlugInOptions(Options):
    """Other keys go to the class."""

    model_config = ConfigDict(extra="allow")


class PlugIn(BaseSampler[PlugInOptions]):
    """Holds the user's sampler to `require` and `gradual`, and tells it the values that were really tested."""

    def __init__(self, search: Search, options: PlugInOptions, name: str, factory: Any = None) -> None:
        super().__init__(search, options)
        self._place = Place(name)
        self._own_numbers: dict[int, int] = {}
        factory = factory or pkgutil.resolve_name(name)
        self._sampler: Sampler = factory(search.space, seed=search.seed, **(options.model_extra or {}))

    def suggest(self, window: Box) -> Floats:
        trial = self._sampler.ask()
        try:
            values = complete_values(self.search.space, trial.values)
        except OptionError as error:
            raise InputError(self._place, f"in its trial {trial.number}, {error.message}") from error
        self._own_numbers[self.asked + 1] = trial.number
        return self.domain.mend(self.rng, self.axes.row(values), window)

    def tell(self, trial: Trial, margin: float | None, mode: str = "") -> None:
        self.in_flight.pop(trial.number, None)
        if trial.number in self._own_numbers:
            self._sampler.tell(Trial(self._own_numbers.pop(trial.number), trial.values), margin, mode)


def plug_in_options(
    name: str, named_at: Place, document: Document, options: dict[str, Any], factory: Any = None
) -> PlugInOptions:
    """Checks that the class loads, is a sampler, and takes these options."""
    checked = document.check(PlugInOptions, "options", section=options)
    try:
        inspect.signature(_load(name, named_at, factory)).bind("space", seed=0, **(checked.model_extra or {}))
    except TypeError as error:
        message = f"'{name}' cannot be built as Class(space, seed=N, **options): {error}; make the two agree"
        raise InputError(document.place("options") if options else named_at, message) from error
    return checked


def _load(name: str, place: Place, factory: Any) -> Any:
    try:
        factory = factory or pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        fix = "check the name, and install the package or put its folder on PYTHONPATH"
        raise InputError(place, f"cannot load '{name}' ({error}); {fix}") from error
    try:
        inspect.signature(factory.ask).bind("self")
        inspect.signature(factory.tell).bind("self", "trial", "margin", "mode")
    except (AttributeError, TypeError) as error:
        fix = "give it the methods ask(self) and tell(self, trial, margin, mode)"
        raise InputError(place, f"'{name}' is not a sampler class; {fix}") from error
    return factory

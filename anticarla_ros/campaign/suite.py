"""Several scenarios in one campaign: how they are stored, and how values find their own scenario."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from anticarla_ros.model import Choice, Generator, InputError, Parameter, Place, Scene, Sources, Space, Values, suggest
from anticarla_ros.model.setup import Member
from anticarla_ros.sampling.importance import PLAIN, WEIGHT
from anticarla_ros.sdl import Scenario, restore_scenario

SCENARIO = "scenario"
"""In a suite's trials, the key of the scenario's name. No parameter is called so, as each has a dot in its name."""
_NOTES = {SCENARIO, PLAIN, WEIGHT}


@dataclass(frozen=True)
class SuiteSpace(Space):
    """Its one parameter is the choice of a scenario. `spaces` has the space of each."""

    spaces: Mapping[str, Space] = field(default_factory=dict, hash=False)


class Suite(Mapping[str, Scenario]):
    """A `Generator`, and the scenarios by their names in the campaign. Each is read when it is first needed."""

    def __init__(self, sources: Mapping[str, Sources]) -> None:
        self.sources = sources
        self._restored: dict[str, Scenario] = {}

    def __getitem__(self, name: str) -> Scenario:
        if name not in self._restored:
            self._restored[name] = restore_scenario(self.sources[name])
        return self._restored[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.sources)

    def __len__(self) -> int:
        return len(self.sources)

    @cached_property
    def space(self) -> SuiteSpace:
        return suite_space({name: scenario.space for name, scenario in self.items()})

    def scene(self, values: Values, seed: int) -> Scene:
        name, own = split_values(values)
        if name not in self.sources:
            raise InputError(Place(SCENARIO), f"the suite has no scenario '{name}'; {suggest(name, self)}")
        return self[name].scene(own, seed)


def suite_space(spaces: Mapping[str, Space]) -> SuiteSpace:
    return SuiteSpace((Parameter(SCENARIO, Choice(tuple(spaces))),), spaces=spaces)


def split_values(values: Values) -> tuple[str, Values]:
    """The name of a trial's scenario, which is empty outside a suite, and the values that belong to that scenario."""
    return str(values.get(SCENARIO, "")), {name: value for name, value in values.items() if name not in _NOTES}


def for_generator(values: Values) -> Values:
    """A trial's values, without what a sampler notes for an estimate."""
    return {name: value for name, value in values.items() if name not in {PLAIN, WEIGHT}}


def pack_sources(typed: str, sources: Mapping[str, Sources]) -> Sources:
    """A suite's sources. A file that several scenarios need, such as their map, is there once."""
    digests = {
        content: hashlib.sha256(content).hexdigest() for own in sources.values() for content in own.files.values()
    }
    members = (
        Member(name, own.main, {key: digests[content] for key, content in own.files.items()}, own.requirements)
        for name, own in sources.items()
    )
    return Sources(typed, {digest: content for content, digest in digests.items()}, members=tuple(members))


def unpack_sources(packed: Sources) -> dict[str, Sources]:
    return {
        member.name: Sources(
            member.main, {key: packed.files[at] for key, at in member.files.items()}, member.requirements
        )
        for member in packed.members
    }


def restore_generator(sources: Sources) -> Generator:
    """The scenario or the suite that a plan holds."""
    return Suite(unpack_sources(sources)) if sources.members else restore_scenario(sources)

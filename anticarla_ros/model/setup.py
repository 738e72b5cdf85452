"""What stays the same for every test of a campaign."""

from dataclasses import dataclass, field
from typing import Any, Literal

from anticarla_ros.model.agent import Agent


@dataclass(frozen=True)
class Member:
    """One scenario of a suite. It has the fields of its own `Sources`, but `files` gives keys into the suite's."""

    name: str
    main: str
    files: dict[str, str]
    requirements: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sources:
    """A specification file and all that it refers to, so that it loads again without the user's disk."""

    main: str
    """The key in `files` of the specification itself, which is also its name in messages."""
    files: dict[str, bytes] = field(repr=False)
    requirements: tuple[str, ...] = ()
    """The keys in `files` of the files of `expect` lines that were given for the whole campaign."""
    members: tuple[Member, ...] = ()
    """The scenarios of a suite. `main` is then only its name, and `files` has each file once, by its digest."""


@dataclass(frozen=True)
class SamplerSettings:
    """A sampler file, with whatever it refers to read in. `options` holds plain JSON values."""

    name: str = "niche"
    tests: int = 100
    seed: int = 0
    gradual: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    listed: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """In a suite: the scenes of each scenario that lists its own, by its name. They take the sampler's place."""


@dataclass(frozen=True)
class RuleFile:
    name: str
    text: str = field(repr=False)
    repair: bool = False


@dataclass(frozen=True)
class RuleSources:
    """Rule files, and files that extend their vocabulary."""

    files: tuple[RuleFile, ...] = ()
    vocabularies: tuple[RuleFile, ...] = ()


@dataclass(frozen=True)
class CarlaServer:
    host: str = "127.0.0.1"
    port: int = 2000
    timeout: float = 60.0
    restart_command: tuple[str, ...] = ()
    wet_grip: bool = False


@dataclass(frozen=True)
class Setup:
    """All that a `Runner` is built from."""

    agent: Agent
    simulator: Literal["embedded", "carla"] = "embedded"
    servers: tuple[CarlaServer, ...] = ()
    """One for each worker."""
    rules: RuleSources = RuleSources()
    """Already verified, and resolved if a policy was given."""
    in_process: bool = False
    guard: bool = False
    """Whether the rules are enforced on the stack's commands."""

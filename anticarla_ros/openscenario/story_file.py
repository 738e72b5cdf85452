"""A scenario or variation file: the space of its parameters, and a scene's parts for any values of them."""

import hashlib
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain, product
from pathlib import Path, PurePosixPath

from anticarla_ros.model import Choice, Distribution, Place, Requirement, Value, Values
from anticarla_ros.openscenario.constraints import Constraints, one_of
from anticarla_ros.openscenario.context import Context, version_of
from anticarla_ros.openscenario.files import Files, beside, kind_of
from anticarla_ros.openscenario.nodes import Node, Reading
from anticarla_ros.openscenario.parameters import TYPES, declarations_of, is_lawful, values_of, with_parameters
from anticarla_ros.openscenario.scenario import Compiled, compile_scenario, initial_weather
from anticarla_ros.openscenario.variations import Variation, read_variation

COPY_SUFFIX = ".story"
"""Of the folder that holds a copy of a scenario."""

_CACHED_SCENES = 8


class StoryFile:
    """Values are keyed by the parameters' own names."""

    def __init__(self, files: Files, reference: str, named_at: Place | None, ego: str = "") -> None:
        self._files, self._key, self.ego = files, beside("", reference), ego
        root = files.root(self._key, named_at, reading := Reading())
        version_of(root)
        distribution = root.find("ParameterValueDistribution")
        if distribution:
            named = distribution.child("ScenarioFile")
            self._key = beside(self._key, named.text("filepath"))
            root = files.root(self._key, named.place, Reading())
        if (kind := kind_of(root.element)) != "scenario":
            raise root.mistake(f"this is a {kind}; name a scenario, which has a <Storyboard>")
        self.declarations = declarations_of(root)
        self._variation = read_variation(distribution, self.declarations) if distribution else Variation()
        if distribution:
            reading.refuse_the_rest()
        self.is_variation, self.draws = distribution is not None, self._variation.draws
        self._compile = lru_cache(_CACHED_SCENES)(self._compiled)
        self._weather = lru_cache(_CACHED_SCENES)(lambda values: initial_weather(self._unchecked_context(dict(values))))

    @property
    def distributions(self) -> dict[str, tuple[Distribution, Place]]:
        """What a variation gives to each parameter. One value is a choice of one."""
        found: dict[str, tuple[Distribution, Place]] = {}
        for rows, place in self._variation.axes:
            found |= {name: (Choice(tuple(dict.fromkeys(row[name] for row in rows))), place) for name in rows[0]}
        return found | self._variation.random

    def takes_fractions(self, name: str) -> bool:
        return self.declarations[name].word("parameterType", TYPES) is TYPES["double"]

    def requirements(
        self, fixed: Values, varied: Mapping[str, Distribution], replaced: set[str]
    ) -> tuple[Requirement, ...]:
        """The constraints, and that values come from one value set. `replaced` parameters are free of their set."""
        sets = []
        for rows, place in self._variation.axes:
            if len(names := [name for name in rows[0] if name in varied and name not in replaced]) > 1:
                allowed = list(dict.fromkeys(tuple(row[name] for name in names) for row in rows))
                sets.append(Requirement(one_of(names, allowed), f"a value set of {', '.join(names)}", place.line or 0))
        return (*sets, *Constraints(self.declarations, fixed, varied).requirements)

    def permutations(self, replaced: set[str]) -> Iterator[dict[str, Value]]:
        """Lawful or not, with the last axis fastest. Without the `replaced` parameters, some become the same one."""
        axes = []
        for rows, _ in self._variation.axes:
            kept = [tuple(item for item in row.items() if item[0] not in replaced) for row in rows]
            axes.append(list(dict.fromkeys(kept)) if replaced & rows[0].keys() else kept)
        return (dict(chain(*parts)) for parts in product(*axes))

    def allows(self, values: Values) -> bool:
        """Whether the constraints hold."""
        declarations = declarations_of(self._root())
        complete = values_of(declarations, values, {})
        return all(is_lawful(node, name, complete) for name, node in declarations.items())

    def compile(self, values: Values, target_speed: float | None = None, duration: float | None = None) -> Compiled:
        """Raises `InputError`."""
        return self._compile(tuple(sorted(values.items())), target_speed, duration)

    def weather(self, values: Values) -> dict[str, float]:
        return self._weather(tuple(sorted(values.items())))

    def keep_files(self, values: Values) -> None:
        """Reads the map and the catalogs that these values name, whether they meet the constraints or not."""
        context = self._unchecked_context(values)
        _ = context.town, context.catalogs

    def entity_names(self) -> list[str]:
        return [node.text("name") for node in self._unchecked({}).child("Entities").all("ScenarioObject")]

    def copy_to(self, folder: Path) -> str:
        """Puts the scenario with its maps and catalogs in a new folder there, and gives the path to it."""
        main, kept = self._key, sorted(self._files.copies())
        # A file that another one names by an absolute path must stay where it is.
        copies = {key.lstrip("/"): content for key, content in kept if posixpath.isabs(key) == posixpath.isabs(main)}
        digest = hashlib.sha256(b"".join(key.encode() + content for key, content in copies.items())).hexdigest()
        # The paths that the files name may lead upwards, so the scenario goes down as far.
        top = f"{PurePosixPath(main).stem}-{digest[:8]}{COPY_SUFFIX}" + "/in" * max(
            (key.count("../") for key in copies), default=0
        )
        for key, content in copies.items():
            path = folder / posixpath.normpath(f"{top}/{key}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return posixpath.normpath(f"{top}/{main}")

    def _root(self) -> Node:
        return self._files.root(self._key, None, Reading())

    def _unchecked(self, values: Values) -> Node:
        root = self._root()
        return replace(root, parameters=values_of(declarations_of(root), values, {}))

    def _unchecked_context(self, values: Values) -> Context:
        return Context(self._files, self._key, self._unchecked(values))

    def _context(self, values: Values) -> Context:
        return Context(self._files, self._key, with_parameters(self._root(), values))

    def _compiled(self, values: tuple[tuple[str, Value], ...], speed: float | None, duration: float | None) -> Compiled:
        return compile_scenario(self._context(dict(values)), self.ego, speed, duration)

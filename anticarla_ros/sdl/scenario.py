"""A loaded scene file, which turns sampled values into scenes."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from anticarla_ros import sampling
from anticarla_ros.files import read_text
from anticarla_ros.model import InputError, Scene, Sensor, Sources, Space, Value, Values, suggest
from anticarla_ros.sdl.assembly import assemble
from anticarla_ros.sdl.attachments import Attachments
from anticarla_ros.sdl.conditions import names_in
from anticarla_ros.sdl.defaults import constants_of, defaults_for
from anticarla_ros.sdl.fault_checks import check_sensor_lines, check_targets
from anticarla_ros.sdl.feasibility import Feasibility
from anticarla_ros.sdl.specification import read_specification
from anticarla_ros.sdl.track_checks import check_tracks
from anticarla_ros.sdl.tracks import ROUTES, TOWN, Tracks
from anticarla_ros.sdl.writer import attach_routes, attach_town, scene_text


class Scenario:
    """A `Generator`. Values and settings are keyed by `entity.property`, and are in the property's documented unit."""

    def __init__(self, file: str, text: str, attachments: Attachments) -> None:
        self._file, self._text, self._attachments = file, text, attachments
        self._specification = read_specification(file, text)
        self._tracks = Tracks(self._specification, attachments)
        self._feasibility = Feasibility(self._specification, constants_of(self._specification, self._tracks))

    @property
    def name(self) -> str:
        return self._specification.name

    @cached_property
    def space(self) -> Space:
        return self._feasibility.space

    @property
    def sources(self) -> Sources:
        return Sources(self._file, {self._file: self._text.encode(), **self._attachments.files})

    def scene(self, values: Values, seed: int) -> Scene:
        """`values` has each parameter, and may override any other property. A `track.seed` replaces `seed`."""
        complete = self._complete(self.settings(values))
        return assemble(self._specification, complete, seed, *self._tracks.resolve(complete))

    def check(self) -> None:
        """Raises `InputError` for whatever can be known to be wrong without the agent. It reads every map."""
        self._feasibility.check()
        check_sensor_lines(self._specification)
        check_tracks(self._specification, self._tracks, self._feasibility)

    def check_sensors(self, sensors: Iterable[Sensor]) -> None:
        """Raises `InputError` where a fault names a sensor that the agent lacks, or that its kind cannot act on."""
        check_targets(self._specification, self._feasibility, tuple(sensors))

    def settings(self, values: Values) -> dict[str, Value]:
        """Each property that the file states or its routes file supplies, with `values` in place."""
        specification = self._specification
        for name in values.keys() - specification.properties.keys():
            message = f"this scene has no property '{name}'; {suggest(name, specification.properties)}"
            raise InputError(specification.place, message)
        for name, statement in specification.stated.items():
            if statement.sampled and name not in values:
                raise InputError(statement.place, f"{name} is sampled, but was given no value; supply one")
        given = {name: statement.values[0] for name, statement in specification.stated.items()} | dict(values)
        return given | {name: value for name, value in self._tracks.defaults(given).items() if name not in given}

    def benign(self, name: str) -> Value | None:
        """The property's harmless value. None where it has none, as with the route or a hazard's place."""
        return self._specification.properties[name].benign

    def unit(self, name: str) -> str:
        return self._specification.properties[name].unit

    def allows(self, settings: Values) -> bool:
        """Whether the `require` lines hold, even where `settings` changes fixed properties."""
        requirements = self._specification.requirements
        complete = {**self._feasibility.constants, **self._complete(settings)}
        named = {name: complete[name] for requirement in requirements for name in names_in(requirement.expression)}
        return sampling.satisfies(Space((), requirements), named)

    def write(self, settings: Values, seed: int, folder: Path, name: str) -> str:
        """The text of a fixed scene, with its seed pinned, to be saved in `folder`. Its map and routes go there now."""
        complete = self._complete(settings)
        town, _ = self._tracks.resolve(complete)
        fixed = {"track.seed": seed, **complete, TOWN: attach_town(town, str(complete[TOWN]), folder)}
        if ROUTES in complete:
            reference = str(complete[ROUTES])
            fixed[ROUTES] = attach_routes(self._tracks.routes_text(reference), reference, folder)
        return scene_text(name, self._specification, fixed, defaults_for(settings, self._specification, self._tracks))

    def _complete(self, settings: Values) -> dict[str, Value]:
        return defaults_for(settings, self._specification, self._tracks) | dict(settings)


def load_scenario(path: str | Path) -> Scenario:
    """Reads and checks a scene file, with the maps and routes that it names. Raises `InputError`."""
    scenario = Scenario(str(path), read_text(Path(path)), Attachments(Path(path).absolute().parent))
    scenario.check()
    return scenario


def restore_scenario(sources: Sources) -> Scenario:
    """The scenario that gave these `Scenario.sources`, with no file read and no check repeated."""
    files = dict(sources.files)
    return Scenario(sources.main, files.pop(sources.main).decode(), Attachments(None, files))

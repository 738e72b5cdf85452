"""A loaded scene file, which turns sampled values into scenes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from anticarla_ros import sampling
from anticarla_ros.files import read_text
from anticarla_ros.model import InputError, Scene, Sensor, Sources, Space, Value, Values, suggest
from anticarla_ros.openscenario import is_openscenario, kind_of_file
from anticarla_ros.sdl.arithmetic import names_in
from anticarla_ros.sdl.assembly import assemble
from anticarla_ros.sdl.attachments import CHOSEN_EGO, Attachments
from anticarla_ros.sdl.defaults import constants_of, defaults_for
from anticarla_ros.sdl.fault_checks import check_sensor_lines, check_targets
from anticarla_ros.sdl.feasibility import Feasibility
from anticarla_ros.sdl.limits import check_limits, check_scene_limits, computed_values
from anticarla_ros.sdl.properties import wording_of_kind
from anticarla_ros.sdl.specification import MODELS, read_specification
from anticarla_ros.sdl.story_checks import check_story
from anticarla_ros.sdl.story_files import STORY, STORY_EGO, scene_for
from anticarla_ros.sdl.story_tracks import StoryTracks, own_values
from anticarla_ros.sdl.tokens import tokens_of
from anticarla_ros.sdl.track_checks import check_tracks
from anticarla_ros.sdl.tracks import ROUTES, TOWN, Tracks
from anticarla_ros.sdl.writer import attach_routes, attach_town, scene_text

_PLACING = {("hazard", "at"), ("actor", "at"), ("fault", "start")}


class Scenario:
    """A `Generator`. Values and settings are keyed by `entity.property`, and are in the property's documented unit."""

    def __init__(
        self, file: str, text: str, attachments: Attachments, requirements: Mapping[str, str] | None = None
    ) -> None:
        """`requirements` holds the text of each file of `expect` entities, by its name."""
        self._file, self._text, self._attachments = file, text, attachments
        self._requirements = dict(requirements or {})
        self._specification = read_specification(file, text, attachments, self._requirements)
        check_story(self._specification)
        story = self._specification.story
        self._story = StoryTracks(self._specification, attachments, story) if story else None
        self._tracks = self._story or Tracks(self._specification, attachments)
        self._feasibility = Feasibility(self._specification, constants_of(self._specification, self._tracks))

    @property
    def name(self) -> str:
        return self._specification.name

    @cached_property
    def space(self) -> Space:
        return self._feasibility.space

    @property
    def property_names(self) -> tuple[str, ...]:
        """Each `entity.property` that the scenario has, be it stated or left out."""
        return tuple(self._specification.properties)

    @property
    def sources(self) -> Sources:
        texts = {name: text.encode() for name, text in {self._file: self._text, **self._requirements}.items()}
        return Sources(self._file, texts | self._attachments.files, requirements=tuple(self._requirements))

    def scene(self, values: Values, seed: int) -> Scene:
        """`values` has each parameter, and may override any other property. A `track.seed` replaces `seed`."""
        complete = self._complete(self.settings(values))
        check_scene_limits(self._specification, complete)
        if self._story is None:
            return assemble(self._specification, complete, seed, *self._tracks.resolve(complete))
        told = self._story.compiled(complete)
        scene = assemble(self._specification, complete, seed, told.town, told.route, told.story.ego_name)
        return self._story.with_story(scene, complete)

    @property
    def has_story_file(self) -> bool:
        """Whether it is an OpenSCENARIO file, or takes its story from one."""
        return self._story is not None

    def listed(self, seed: int | None = None, draws: int | None = None) -> Iterator[Values] | None:
        """The scenes that an OpenSCENARIO file asks for, in its order. None if the scene itself samples something.

        `seed` and `draws` replace those of a stochastic file.
        """
        story = self._specification.story
        if self._story is None or not (is_openscenario(self._file) or (story and story.is_variation)):
            return None
        return self._story.listed(self.space, seed, draws)

    def check(self) -> None:
        """Raises `InputError` for whatever can be known to be wrong without the agent. It reads every map."""
        self._feasibility.check()
        check_limits(self._specification, self._feasibility)
        check_sensor_lines(self._specification)
        if self._story is None:
            check_tracks(self._specification, self._tracks, self._feasibility)
            return
        for values in self._story.scenes_to_check(self.space):
            self._story.warn(self._complete(self.settings(values)))

    def check_sensors(self, sensors: Iterable[Sensor]) -> None:
        """Raises `InputError` where a fault names a sensor that the agent lacks, or that its kind cannot act on."""
        check_targets(self._specification, self._feasibility, tuple(sensors))

    def settings(self, values: Values) -> dict[str, Value]:
        """Each property that the file states or its routes file supplies, with `values` in place.

        Each event's `enabled` is there too. Computed properties are not, so that they follow when a setting changes.
        """
        specification = self._specification
        for name in values.keys() - specification.properties.keys():
            message = f"this scene has no property '{name}'; {suggest(name, specification.properties)}"
            raise InputError(specification.place, message)
        for name, statement in specification.stated.items():
            if statement.sampled and name not in values:
                raise InputError(statement.place, f"{name} is sampled, but was given no value; supply one")
        given = {name: each.values[0] for name, each in specification.stated.items() if each.expression is None}
        given |= {f"{event}.enabled": given.get(f"{event}.enabled", 1) for event in specification.names_of("event")}
        given |= values
        supplied = self._tracks.defaults(given | computed_values(specification, given))
        return given | {name: supplied[name] for name in supplied if name not in {*given, *specification.computed}}

    def benign(self, name: str) -> Value | None:
        """The property's harmless value. None where it has none, as with the route or a hazard's place."""
        return self._specification.properties[name].benign

    def unit(self, name: str) -> str:
        return self._specification.properties[name].unit

    def places(self, name: str) -> bool:
        """Whether the property says where or when something happens."""
        return (self._specification.kind_of(name), name.partition(".")[2]) in _PLACING

    def wording(self, name: str, value: Value) -> str:
        """For the `kind` of a hazard or fault, that kind in plain words. Else empty."""
        return wording_of_kind(self._specification.kind_of(name), str(value)) if name.endswith(".kind") else ""

    def is_present(self, name: str, settings: Values) -> bool:
        """False for a property of a hazard, fault, actor or event that these settings take out of the scene."""
        specification = self._specification
        complete = {**settings, **computed_values(specification, settings)} if specification.computed else settings
        return specification.can_act(name.partition(".")[0], complete)

    def allows(self, settings: Values) -> bool:
        """Whether the `require` lines and the limits of values hold, even where `settings` changes fixed properties."""
        requirements = self._specification.requirements
        complete = {**self._feasibility.constants, **self._complete(settings)}
        try:
            check_scene_limits(self._specification, complete)
        except InputError:
            return False
        if (story := self._specification.story) and not story.allows(own_values(complete)):
            return False
        named = {name: complete[name] for requirement in requirements for name in names_in(requirement.expression)}
        return sampling.satisfies(Space((), requirements), named)

    def write(self, settings: Values, seed: int, folder: Path, name: str) -> str:
        """The text of a fixed scene, with its seed pinned, to save in `folder`. The files that it names go there."""
        complete = self._complete(settings)
        fixed, defaults = {"track.seed": seed, **complete}, defaults_for(complete, self._specification, self._tracks)
        if story := self._specification.story:
            fixed |= {STORY: story.copy_to(folder)} | ({STORY_EGO: story.ego} if story.ego else {})
            # The file may switch a check off, so that a stated weight matters even if it is the default.
            defaults = {key: each for key, each in defaults.items() if key not in self._specification.stated}
        else:
            fixed[TOWN] = attach_town(self._tracks.resolve(complete)[0], str(complete[TOWN]), folder)
        if ROUTES in complete:
            reference = str(complete[ROUTES])
            fixed[ROUTES] = attach_routes(self._tracks.routes_text(reference), reference, folder)
        if MODELS in complete:
            reference = str(complete[MODELS])
            fixed[MODELS] = attach_routes(self._attachments.files[f"models:{reference}"].decode(), reference, folder)
        return scene_text(name, self._specification, fixed, defaults)

    def _complete(self, settings: Values) -> dict[str, Value]:
        specification = self._specification
        given = {**settings, **computed_values(specification, settings)}
        return {**specification.implied, **defaults_for(given, specification, self._tracks), **given}


def load_scenario(path: str | Path, requirements: Sequence[str | Path] = (), ego: str | None = None) -> Scenario:
    """Reads and checks a scene file or an OpenSCENARIO file, with the files that it names. Raises `InputError`.

    `requirements` are files of `expect` entities, which count as part of the scene. `ego` is the entity of an
    OpenSCENARIO file that the stack drives.
    """
    text = scene_for(Path(path)) if is_openscenario(path) and kind_of_file(path) else read_text(Path(path))
    added = {str(file): read_text(Path(file)) for file in requirements}
    chosen = {CHOSEN_EGO: ego.strip().encode(errors="replace")} if ego else {}
    scenario = Scenario(str(path), text, Attachments(Path(path).absolute().parent, chosen), added)
    scenario.check()
    return scenario


def is_requirements_file(path: str | Path) -> bool:
    """Whether the file begins with an `expect`, where a scene file has its `scene`."""
    return any(token.text.lower() == "expect" for token in islice(tokens_of(read_text(Path(path))), 1))


def check_requirements(path: str | Path) -> int:
    """Checks a file of `expect` entities in a scene with no actors, and gives their number. Raises `InputError`."""
    try:
        specification = read_specification("the scene", "scene {}", None, {str(path): read_text(Path(path))})
    except InputError as error:
        if not error.message.startswith("there is no "):
            raise
        raise InputError(error.place, f"{error.message} (for a scene's own names, give that scene too)") from error
    check_limits(specification, Feasibility(specification, specification.implied))
    return len(specification.names_of("expect"))


def restore_scenario(sources: Sources) -> Scenario:
    """The scenario that gave these `Scenario.sources`, with no file read and no check repeated."""
    texts = {name: sources.files[name].decode() for name in (sources.main, *sources.requirements)}
    attached = {name: content for name, content in sources.files.items() if name not in texts}
    added = {name: texts[name] for name in sources.requirements}
    return Scenario(sources.main, texts[sources.main], Attachments(None, attached), added)

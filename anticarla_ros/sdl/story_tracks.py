"""The map, the route, the weather and the story of a scene that takes them from an OpenSCENARIO file."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import compress, islice

import numpy as np

from anticarla_ros import sampling
from anticarla_ros.model import (
    Choice,
    EgoStart,
    Exhausted,
    InputError,
    Place,
    Route,
    Scene,
    Space,
    Town,
    Value,
    Values,
)
from anticarla_ros.openscenario import PREFIX, Compiled, StoryFile
from anticarla_ros.sampling.domain import Domain
from anticarla_ros.sdl.attachments import Attachments
from anticarla_ros.sdl.specification import Specification
from anticarla_ros.sdl.tracks import Tracks

_BATCH = 4096
_MAX_UNLAWFUL = 10**6
_SCENES_TRIED = 8
_MAX_TEXTS_TRIED = 100

_log = logging.getLogger(__name__)


class StoryTracks(Tracks):
    def __init__(self, specification: Specification, attachments: Attachments, story: StoryFile) -> None:
        super().__init__(specification, attachments)
        self._story = story

    def defaults(self, settings: Values) -> dict[str, Value]:
        return {f"weather.{name}": value for name, value in self._story.weather(own_values(settings)).items()}

    def resolve(self, settings: Values) -> tuple[Town, Route]:
        compiled = self.compiled(settings)
        return compiled.town, compiled.route

    def compiled(self, settings: Values) -> Compiled:
        speed, duration = settings.get("track.target_speed"), settings.get("track.duration")
        given = None if speed is None else float(speed) / 3.6, None if duration is None else float(duration)
        return self._story.compile(own_values(settings), *given)

    def with_story(self, scene: Scene, complete: Values) -> Scene:
        """Adds the file's parts to the scene's own. A weight that the scene states wins over the file's."""
        compiled, own = self.compiled(complete), scene.story
        weights = {
            key: each for key, each in compiled.scoring.items() if f"scoring.{key}" not in self._specification.stated
        }
        return replace(
            scene,
            target_speed=compiled.target_speed,
            duration=compiled.duration,
            ego=EgoStart(initial_speed=compiled.initial_speed),
            scoring=replace(scene.scoring, settings=weights | scene.scoring.settings),
            story=replace(compiled.story, actors=(*compiled.story.actors, *own.actors), events=own.events),
            expectations=(*compiled.expectations, *scene.expectations),
        )

    def listed(self, space: Space, seed: int | None, draws: int | None) -> Iterator[Values] | None:
        story, stated = self._story, self._specification.stated
        replaced = {name for name, (_, place) in story.distributions.items() if stated[PREFIX + name].place != place}
        names = {PREFIX + name: name for name in story.distributions if name not in replaced}
        if any(parameter.name not in names for parameter in space.parameters):
            return None
        if story.draws:
            sampler = sampling.make_sampler("random", space, story.draws.seed if seed is None else seed)
            return (sampler.ask().values for _ in range(draws or story.draws.runs))
        rows = story.permutations(replaced)
        return self._lawful(space, ({each.name: row[names[each.name]] for each in space.parameters} for row in rows))

    def _lawful(self, space: Space, scenes: Iterator[Values]) -> Iterator[Values]:
        domain, refused = Domain(space), 0
        while batch := list(islice(scenes, _BATCH)):
            lawful = list(compress(batch, domain.allows(np.array([domain.axes.row(each) for each in batch]))))
            if (refused := refused + len(batch) - len(lawful)) > _MAX_UNLAWFUL:
                problem = f"more than the limit of {_MAX_UNLAWFUL:,} permutations break the constraints"
                raise InputError(self._specification.place, f"{problem}; narrow the values, or name a --sampler")
            yield from lawful

    def scenes_to_check(self, space: Space) -> Iterator[Values]:
        """A few from all over the space, and one for each text, which may name a map or a catalog's entry.

        The files that any text names are kept, so that the stored scenario has all that it can need.
        """
        sampler, spread = sampling.make_sampler("halton", space), list[Values]()
        with suppress(Exhausted):
            spread += (sampler.ask().values for _ in range(_SCENES_TRIED if space.parameters else 1))
        yield from spread
        stated = self._specification.stated
        first = {name: each.values[0] for name, each in stated.items()} | dict(spread[0])
        texts = [
            (name, option)
            for name, each in stated.items()
            if name.startswith(PREFIX) and isinstance(each.parameter.distribution, Choice)
            for option in each.values
            if isinstance(option, str)
        ]
        for name, text in texts:
            self._story.keep_files(own_values(first | {name: text}))
        untried = ((name, text) for name, text in texts if all(each.get(name, text) != text for each in spread))
        changed = ({**spread[0], name: text} for name, text in islice(untried, _MAX_TEXTS_TRIED))
        yield from (values for values in changed if sampling.satisfies(space, values))

    def warn(self, complete: Values) -> None:
        for message, place in self.compiled(complete).warnings.items():
            _warn_once(place, message)


def own_values(settings: Values) -> dict[str, Value]:
    """Those of the file's parameters, by their own names."""
    return {name.removeprefix(PREFIX): value for name, value in settings.items() if name.startswith(PREFIX)}


@lru_cache(4096)
def _warn_once(place: Place, message: str) -> None:
    """Many variations share one scenario."""
    _log.warning("%s: %s", place, message)

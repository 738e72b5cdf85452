"""What a regression run drives: tests of a campaign, or a folder of scene files."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from anticarla_ros.campaign import Plan, Store, seed_of
from anticarla_ros.campaign.suite import SCENARIO, pack_sources
from anticarla_ros.findings.groups import modes_of
from anticarla_ros.findings.scene_files import FLAKY_MARK
from anticarla_ros.model import InputError, Place, Result, SamplerSettings, Scene, Sensor, Setup, Sources, Status, Trial
from anticarla_ros.model.story import Story
from anticarla_ros.sdl import load_scenario


@dataclass(frozen=True)
class Entry:
    name: str
    scene: Callable[[], Scene]
    """Loads it, so that a large suite is never in memory at once."""
    failed_before: bool
    must_fire: frozenset[str]
    """The hazards, events and faults without which a pass shows nothing."""
    flaky: bool = False
    trial: Trial | None = None
    """Its number and its values in a folder of evidence."""
    sources: Sources | None = None
    """Of a scene file."""


def fired(result: Result) -> frozenset[str]:
    hazards = (hazard.name for hazard in result.hazards if hazard.fired)
    events = (event.name for event in result.events if event.fired and not event.unfit)
    return frozenset((*hazards, *events, *(fault.name for fault in result.faults if fault.fired)))


def _fired_before_failure(result: Result) -> frozenset[str]:
    """An event that came after the failure, perhaps because of it, need not fire again."""
    end = result.worst_failure.time if result.status is Status.FAILED else math.inf
    return fired(result) - {event.name for event in result.events if (event.time or 0.0) > end}


def _playable_events(story: Story) -> set[str]:
    """Those whose actor is in the scene, and that do not wait for one whose actor is not."""
    actors = {"", *(actor.name for actor in story.actors)}
    playable: set[str] = set()
    for _ in story.events:
        playable |= {event.name for event in story.events if event.actor in actors and event.after in {"", *playable}}
    return playable


def campaign_suite(store: Store, sensors: Iterable[Sensor], passes: int) -> list[Entry]:
    """Every failure, the modes taking turns, and then a sample of the passes that is the same each time."""
    sensors = tuple(sensors)
    for scenario in store.scenarios.values():
        scenario.check_sensors(sensors)
    modes = modes_of(store)
    flaky = {test for mode in modes if mode.reproduction.flaky for test in mode.tests}
    failed = filter(None, chain.from_iterable(zip_longest(*(mode.tests for mode in modes))))
    passed = [test for test, status in store.statuses().items() if status is Status.PASSED]
    sample = random.Random(store.plan.sampler.seed).sample(passed, min(passes, len(passed)))  # noqa: S311

    def entry(test: int) -> Entry:
        result = store.record(test).result
        failed_before = result.status is Status.FAILED
        must_fire = _fired_before_failure(result)
        return Entry(
            f"test {test}", partial(store.scene, test), failed_before, must_fire, test in flaky, store.trial(test)
        )

    return [entry(test) for test in (*failed, *sorted(sample))]


def file_suite(path: Path, sensors: Iterable[Sensor]) -> list[Entry]:
    """A scene file, or those in a folder and below it. Each is taken to have failed once."""
    if not path.exists():
        raise InputError(Place(str(path)), "there is no such folder; name a campaign, or a folder of .sdl files")
    found = (file for file in path.rglob("*") if file.suffix.lower() == ".sdl" and not file.name.startswith("."))
    files = sorted(found, key=lambda file: (file.parent, len(file.name), file.name)) if path.is_dir() else [path]
    if not files:
        raise InputError(Place(str(path)), "there is neither a campaign nor an .sdl file here; name another folder")
    folder = path if path.is_dir() else path.parent
    sensors = tuple(sensors)
    return [_file_entry(test, file, str(file.relative_to(folder)), sensors) for test, file in enumerate(files, 1)]


def plan_of_files(path: Path, suite: Sequence[Entry], setup: Setup, agent_file: str) -> Plan:
    """A `file_suite` as a campaign's plan."""
    sources = pack_sources(str(path), {entry.name: entry.sources for entry in suite if entry.sources})
    return Plan(path.resolve().name, sources, SamplerSettings(), setup, agent_file)


def _file_entry(test: int, file: Path, name: str, sensors: tuple[Sensor, ...]) -> Entry:
    scenario = load_scenario(file)
    scenario.check_sensors(sensors)
    if sampled := scenario.space.parameters:
        fix = "give it one value, or name the folder of a campaign of this scenario"
        raise InputError(Place(str(file), 1), f"{sampled[0].name} is sampled, so this is not one scene; {fix}")
    # With no track.seed, it is the scene that `anticarla run` drives first.
    scene = scenario.scene({}, seed_of(SamplerSettings.seed, 1))
    names = (
        *(hazard.name for hazard in scene.hazards),
        *(fault.name for fault in scene.faults),
        *_playable_events(scene.story),
    )
    lines = scenario.sources.files[scenario.sources.main].decode().splitlines()
    flaky = any(line.strip().startswith(FLAKY_MARK) for line in lines)
    trial = Trial(test, {SCENARIO: name})
    return Entry(name, lambda: scene, True, frozenset(names), flaky, trial, scenario.sources)

"""Plays a scene's actors, events and hazards, on any simulator."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from anticarla_ros.model import EGO_ID, Event, EventKind, Frame, Pose, Scene, Simulator
from anticarla_ros.signals import Signals
from anticarla_ros.story.hazards import HAZARD_KINDS
from anticarla_ros.story.placing import overlapped, place, rows_of
from anticarla_ros.story.stage import Script, Stage, Unfit
from anticarla_ros.story.storyboard import Storyboard, open_story

Carried = tuple[Pose, float]


class Director:
    """Plays one test. Give it each frame from step 0, before the simulator's next step."""

    def __init__(self, scene: Scene, simulator: Simulator) -> None:
        self.signals = Signals(scene)
        """Of the latest frame."""
        self._scene = scene
        self._simulator = simulator
        self._ids = scene.actor_ids
        self._stage: Stage | None = None
        self._hazards: dict[str, Script] = {}
        self._is_carried = True

    def play(self, frame: Frame) -> Frame:
        """The frame with the story's events. Step 0 also gains the actors, which the simulator has from step 1."""
        story = self._scene.story
        if not (self._ids or story.events or story.ego):
            self.signals.update(frame)
            return frame
        is_first = self._stage is None
        stage = self._stage = self._stage or self._begin(frame)
        stage.show(frame)
        if not self._is_carried:
            stage.track_ego()
        was_over = stage.ended
        stage.act()
        events = list(self._play_hazards(stage))
        if is_first:
            events += self._open(stage, frame)
            frame = _with_actors(frame, stage)
        self.signals.update(frame)
        events += self._board.play()
        if stage.ended and not was_over:
            events.append(Event(EventKind.STORY_ENDED, ""))
        # A scripted body cannot yield to a blow: left there, it would push through the ego or wall it in.
        for collision in frame.collisions:
            stage.remove(collision.actor)
        stage.move()
        return replace(frame, events=(*frame.events, *events)) if events else frame

    def carried(self, asked: Carried | None) -> Carried | None:
        """Where the ego is carried to in the next step, given what the stack asks for. None lets the stack drive.

        The story moves the ego until it hands it over. After that it moves only one whose stack asks to be carried.
        """
        stage = self._stage
        if stage is None or stage.ego is None:
            return asked
        self._is_carried = asked is not None or not stage.stack_drives
        return (stage.ego.pose, stage.ego.ground_speed) if self._is_carried else None

    def advance(self, frame: Frame) -> tuple[Event, ...]:
        """As `play`, but gives only the story's events."""
        return self.play(frame).events[len(frame.events) :]

    def _begin(self, frame: Frame) -> Stage:
        stage = Stage(self._scene, self._simulator, frame)
        for hazard in self._scene.hazards:
            self._hazards[hazard.name] = HAZARD_KINDS[hazard.kind].script(stage, hazard, self._ids[hazard.name])
        self._board = Storyboard(stage, self.signals)
        return stage

    def _open(self, stage: Stage, frame: Frame) -> Iterator[Event]:
        """Places the actors. What a storyboard does at once at time 0 is part of the first frame."""
        yield from self._place_actors(stage)
        story = self._scene.story
        for order, unfit in open_story(stage):
            yield Event(EventKind.ACTOR_UNFIT, order.actor, detail=str(unfit))
        if story.groups:
            self.signals.update(_with_actors(frame, stage))
            yield from self._board.play()
            stage.act()
        for actor in story.actors:
            mover = stage.mover_of(actor.name)
            if actor.place is None and stage.is_there(mover) and overlapped(stage, mover, ()):
                stage.remove(mover.actor)
                yield Event(EventKind.ACTOR_UNFIT, actor.name, detail="it starts inside the ego")

    def _place_actors(self, stage: Stage) -> Iterator[Event]:
        names = {EGO_ID: "the ego"} | {number: f"'{name}'" for name, number in self._ids.items()}
        for actor in self._scene.story.actors:
            if actor.place is None:
                continue
            try:
                mover = place(stage, actor, actor.place, self._ids[actor.name])
            except Unfit as unfit:
                yield Event(EventKind.ACTOR_UNFIT, actor.name, detail=str(unfit))
                continue
            if (other := overlapped(stage, mover, stage.movers.values())) is None:
                stage.add(mover)
            else:
                yield Event(EventKind.ACTOR_UNFIT, actor.name, detail=f"it starts inside {names[other]}")

    def _play_hazards(self, stage: Stage) -> Iterator[Event]:
        touched = {collision.actor for collision in stage.frame.collisions}
        for name, script in list(self._hazards.items()):
            actor = self._ids[name]
            try:
                if actor not in touched:
                    if firing := next(script):
                        yield Event(EventKind.HAZARD_FIRED, name, actor, firing.detail)
                    continue
            except Unfit as unfit:
                yield Event(EventKind.HAZARD_UNFIT, name, detail=str(unfit))
            except StopIteration:
                pass
            del self._hazards[name]
            stage.remove(actor)


def _with_actors(frame: Frame, stage: Stage) -> Frame:
    classes = {actor: mover.model.actor_class for actor, mover in stage.movers.items()}
    actors = np.concatenate([rows_of(stage.movers.values()), frame.actors])
    return replace(frame, actors=actors, classes={**frame.classes, **classes})

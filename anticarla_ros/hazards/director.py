"""Plays the scripts of a scene's hazards."""

from collections.abc import Iterator

from anticarla_ros.hazards.kinds import HAZARD_KINDS
from anticarla_ros.hazards.stage import Script, Stage, Unfit
from anticarla_ros.model import HAZARD_IDS, Event, EventKind, Frame, Scene, Simulator


class Hazards:
    """The hazards of one test. The scene's first hazard plays the actor with the first of `HAZARD_IDS`, and so on."""

    def __init__(self, scene: Scene, simulator: Simulator) -> None:
        self._scene = scene
        self._simulator = simulator
        self._stage: Stage | None = None
        self._playing: dict[int, tuple[str, Script]] = {}

    def advance(self, frame: Frame) -> tuple[Event, ...]:
        """Call it once for each frame from step 0, before the simulator's next step. The events are this frame's."""
        if self._stage is None and self._scene.hazards:
            self._stage = Stage(self._scene, self._simulator, frame)
            self._playing = {
                actor: (hazard.name, HAZARD_KINDS[hazard.kind].script(self._stage, hazard, actor))
                for actor, hazard in zip(HAZARD_IDS, self._scene.hazards, strict=False)
            }
        elif self._stage and self._playing:
            self._stage.show(frame)
        return tuple(event for actor in list(self._playing) for event in self._play(actor, frame))

    def _play(self, actor: int, frame: Frame) -> Iterator[Event]:
        name, script = self._playing[actor]
        if any(collision.actor == actor for collision in frame.collisions):
            # A scripted body cannot yield to a blow: left there, it would plough through the ego or wall it in.
            self._end(actor)
            return
        try:
            firing = next(script)
        except StopIteration:
            self._end(actor)
        except Unfit as unfit:
            del self._playing[actor]
            yield Event(EventKind.HAZARD_UNFIT, name, detail=str(unfit))
        else:
            if firing:
                yield Event(EventKind.HAZARD_FIRED, name, actor, firing.detail)
            if firing and not firing.avoidable:
                yield Event(EventKind.HAZARD_UNAVOIDABLE, name, actor)

    def _end(self, actor: int) -> None:
        del self._playing[actor]
        self._simulator.remove(actor)

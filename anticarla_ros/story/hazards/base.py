"""What a kind of hazard declares, and the steps that several kinds share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from anticarla_ros.catalogue import usual_model
from anticarla_ros.model import RATE, ActorClass, Hazard, Property
from anticarla_ros.roads import Course
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.stage import Script, Stage, Unfit

SIDES = {"left": 1.0, "right": -1.0}
ACCELERATION = 3.0  # m/s2
_LEAST_GAP = 0.5  # m between the ego's start and a hazard
_LARGEST_SHIFT = 30  # m
_PREPARATION = 40.0  # m before a trigger
_PREPARATION_STEPS = 10
_CLEAR_BEYOND = 10.0  # m
_CATCH_UP = 1.25  # times its own speed
_CRAWL = 0.5  # m/s
_OUT_OF_PLAY = 50.0  # m ahead of the ego
_LEAVING_TIME = 10  # s


@dataclass(frozen=True)
class HazardKind:
    """A script, which takes the id of its actor, and the kind's defaults in m/s and m.

    The actor is removed when the script ends. `wording` is a noun phrase for reports. `properties` declares further
    properties, whose values the script finds in `Hazard.options`.
    """

    script: Callable[[Stage, Hazard, int], Script]
    speed: float
    trigger_distance: float
    wording: str = "a hazard"
    properties: Mapping[str, Property] = field(default_factory=dict)


def require_on_route(stage: Stage, hazard: Hazard) -> None:
    if round(hazard.at) > round(stage.course.length):
        raise Unfit(f"at {hazard.at:.0f} m it lies past the end of the route, at {stage.course.length:.0f} m")
    if hazard.at < stage.front + _LEAST_GAP:
        raise Unfit(f"at {hazard.at:.0f} m it is not ahead of the ego, whose front starts at {stage.front:.0f} m")


def require_speed(hazard: Hazard) -> None:
    if hazard.speed <= 0:
        raise Unfit(f"a {hazard.kind} needs a speed above 0")


def places_near(stage: Stage, at: float) -> list[float]:
    """Places ahead of the ego to try for a hazard, nearest to `at` first."""
    places = (at + shift for shift in sorted(range(-_LARGEST_SHIFT, _LARGEST_SHIFT + 1, 2), key=abs))
    return [s for s in places if stage.front + _LEAST_GAP <= s <= stage.course.length]


def prepare(stage: Stage, trigger: float, at: float) -> None:
    """As the ego nears `trigger`, removes the cars ahead of it that would shield it from a hazard `at` a place."""
    if stage.front > trigger - _PREPARATION and stage.frame.step % _PREPARATION_STEPS == 0:
        stage.clear(stage.course, stage.front, at + _CLEAR_BEYOND)


def wait_for_ego(stage: Stage, trigger: float, at: float) -> Script:
    while stage.front < trigger:
        prepare(stage, trigger, at)
        yield None


def wait(seconds: float) -> Script:
    for _ in range(round(seconds * RATE)):
        yield None


def car(actor: int, path: Course, rear: float, speed: float, offset: float = 0.0) -> Mover:
    model = usual_model(ActorClass.CAR)
    return Mover(actor, model, path, rear + model.length / 2, offset, speed=speed)


def run_up(stage: Stage, mover: Mover, mark: float, trigger: float, at: float) -> Script:
    """Adds the car in time to bring its rear to `mark`, at its speed, just as the ego's front reaches `trigger`.

    It starts no further back than it is now, and slows down if the ego does. `at` is where the two will meet.
    """

    def time_left() -> float:
        return max(trigger - stage.front, 0.0) / max(stage.frame.ego.speed, _CRAWL)

    speed = mover.speed
    while speed * time_left() > mark - mover.rear:
        prepare(stage, trigger, at)
        yield None
    mover.s += mark - speed * time_left() - mover.rear
    stage.add(mover)
    while stage.front < trigger:
        mover.change_speed(min(max(mark - mover.rear, 0.0) / time_left(), _CATCH_UP * speed), 2 * ACCELERATION)
        prepare(stage, trigger, at)
        yield None
    mover.change_speed(speed, ACCELERATION)


def leave(stage: Stage, mover: Mover) -> Script:
    """Drives off along the route, so that the ego can finish it."""
    mover.change_speed(max(mover.speed, _CATCH_UP * stage.lawful_speed), ACCELERATION)
    for _ in wait(_LEAVING_TIME):
        if abs(mover.rear - stage.front) > _OUT_OF_PLAY:
            return
        yield None

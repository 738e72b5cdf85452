"""The same scene and agent files give the same story on the stand-in as on the embedded simulator."""

from contextlib import closing
from pathlib import Path

import pytest

from anticarla_ros.agent import load_agent
from anticarla_ros.driving import Judge, conclude, drive
from anticarla_ros.model import ActorClass, EventKind, Job, RuleSources
from anticarla_ros.sdl import load_scenario
from anticarla_ros.simulators.carla import CarlaSimulator
from anticarla_ros.simulators.embedded import EmbeddedSimulator
from anticarla_ros.stacks import make_stack

FILES = Path(__file__).with_name("contract")
DRAWS = {
    "cut_out": {
        "track.target_speed": 108.0,
        "let.headway": 2.0,
        "let.warning": 2.0,
        "queue.model": "truck",
        "swerve.over": 2.0,
    },
    "hidden_child": {
        "track.target_speed": 36.0,
        "weather.sun_altitude_angle": 40.0,
        "van.model": "van",
        "dash.speed": 2.0,
        "dash.meet": 50.0,
    },
    "left_turn": {"oncoming.model": "motorbike", "arrive.speed": 10.0},
}


@pytest.fixture(scope="module")
def agent():
    return load_agent(FILES / "own_truck.yaml")


@pytest.fixture(scope="module")
def simulator(agent, lasting_stand_in):
    with closing(CarlaSimulator(agent, lasting_stand_in.server)) as made:
        yield made


def play(scene, agent, simulator):
    """The result, the frame of the first contact, and the time at which each event fired."""
    judge, frames = Judge(scene, RuleSources()), []

    def watch(frame):
        frames.append(frame)
        judge.observe(frame)
        return bool(frame.collisions)

    outcome = conclude(drive(Job(1, scene), agent, simulator, make_stack(agent, RuleSources()), watch), judge.result())
    assert not outcome.interruption
    fired = {
        event.name: frame.time for frame in frames for event in frame.events if event.kind is EventKind.EVENT_FIRED
    }
    return outcome.result, frames[-1], fired


@pytest.mark.parametrize(
    ("name", "actor", "actor_class"),
    [
        ("cut_out", "queue", ActorClass.TRUCK),
        ("hidden_child", "kid", ActorClass.CHILD),
        ("left_turn", "oncoming", ActorClass.MOTORBIKE),
    ],
)
def test_a_passive_truck_meets_the_same_actor_at_the_same_time(agent, simulator, name, actor, actor_class):
    scene = load_scenario(FILES / f"{name}.sdl").scene(DRAWS[name], seed=1)
    result, hit, fired = play(scene, agent, simulator)
    with closing(EmbeddedSimulator(agent)) as embedded:
        wanted, embedded_hit, embedded_fired = play(scene, agent, embedded)
    assert [collision.actor for collision in hit.collisions] == [scene.actor_ids[actor]]
    assert hit.classes[scene.actor_ids[actor]] is actor_class
    assert hit.time == pytest.approx(embedded_hit.time, abs=0.26)
    assert fired
    assert fired == pytest.approx(embedded_fired, abs=0.16)
    assert [found.kind for found in result.infractions] == [found.kind for found in wanted.infractions]

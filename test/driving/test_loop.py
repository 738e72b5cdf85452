from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.driving import Judge, LocalRunner, conclude, drive, observe
from anticarla_ros.driving.tracer import Tracer
from anticarla_ros.model import (
    ACTOR,
    Agent,
    Answer,
    BuiltinStack,
    Control,
    Ego,
    EnvironmentFailure,
    Frame,
    Job,
    RuleSources,
    Scene,
    SensorKind,
    Setup,
    StackCrash,
    Status,
    Traffic,
)
from anticarla_ros.pilot import Pilot
from anticarla_ros.roads import find_town, load_map, plan_route
from anticarla_ros.simulators.embedded import EmbeddedSimulator

AGENT = Agent(stack=BuiltinStack("ground_truth"))


class Dying(Pilot):
    def __init__(self, step):
        super().__init__(AGENT)
        self._step = step

    def begin(self, mission, hold):
        if self._step is None:
            raise EnvironmentFailure("no command")
        super().begin(mission, hold)

    def act(self, observation, truth):
        if observation.step == self._step:
            raise StackCrash("it died")
        return super().act(observation, truth)


def run(scene, stack=None):
    with closing(LocalRunner(Setup(AGENT), stack)) as runner:
        return runner.run(Job(1, scene))


def drive_watched(scene, stack, watch):
    with closing(EmbeddedSimulator(AGENT)) as simulator:
        return drive(Job(1, scene), AGENT, simulator, stack, watch)


def test_a_stack_that_never_drives_is_an_error_and_not_blocked(short_scene):
    result = run(short_scene, Dying(None)).result
    assert (result.status, result.error, result.infractions) == (Status.ERROR, "no command", ())


def test_a_crash_in_mid_test_keeps_the_score_up_to_then(short_scene):
    outcome = run(short_scene, Dying(40))
    assert (outcome.stack_crashed, outcome.interruption, outcome.result.simulated_seconds) == (True, "it died", 2)
    assert outcome.result.route_completion > 10


@pytest.mark.parametrize(("perception", "fired"), [("ground_truth", True), ("sensors", False)])
def test_a_fault_fires_only_on_what_the_pilot_reads(short_scene, perception, fired):
    agent = replace(load_agent(default_agent_file()), stack=BuiltinStack(perception))
    late = replace(short_scene.faults[0], kind="latency", sensors=("odometry",), severity=0.5)
    with closing(LocalRunner(Setup(agent))) as runner:
        assert runner.run(Job(1, replace(short_scene, duration=1, faults=(late,)))).result.faults[0].fired is fired


def test_steps_that_ran_before_word_of_the_end_arrived_change_nothing(short_scene):
    brief = replace(short_scene, duration=2)
    judge = Judge(brief, RuleSources())
    driven = drive_watched(short_scene, Dying(50), lambda frame: judge.observe(frame) and False)
    late, prompt = conclude(driven, judge.result()), run(brief)
    assert replace(late.result, wall_seconds=0) == replace(prompt.result, wall_seconds=0)
    assert (late.interruption, late.trace.track.tobytes()) == ("", prompt.trace.track.tobytes())


def test_the_pilot_passes_town05s_raised_freeway_with_traffic_underneath(shared):
    town = find_town(str(shared / "data/maps/Town05.xodr"), Path())
    route = plan_route(load_map(town), [(-242.76, -24.32, 10.12), (-215.46, -174.83, 10.0)], "region 4")
    scene = Scene("freeway", 3, town, route, 11.0, 40, traffic=Traffic(60, 10))
    judge, nearest_beneath = Judge(scene, RuleSources()), []

    def watch(frame):
        judge.observe(frame)
        beneath = frame.actors[frame.actors["z"] < frame.ego.z - 5]
        nearest_beneath.append(np.hypot(beneath["x"] - frame.ego.x, beneath["y"] - frame.ego.y).min(initial=np.inf))
        return judge.ended

    drive_watched(scene, Pilot(AGENT), watch)
    assert min(nearest_beneath) < 5
    assert (judge.result().status, judge.result().ending) == (Status.PASSED, "completed")
    assert judge.result().margin == pytest.approx(1, abs=0.2)


def test_a_trace_has_the_stacks_own_commands_and_a_result_says_when_things_fired(short_scene):
    class Flooring(Pilot):
        def act(self, observation, truth):
            return Answer(Control(throttle=observation.step / 128, brake=0.25))

    weak = replace(short_scene.faults[0], kind="weak_brakes", sensors=(), start=0.5, severity=1.0)
    outcome = run(replace(short_scene, duration=1, faults=(weak,)), Flooring(AGENT))
    assert outcome.trace.commands.tolist() == [(step / 128, 0.25, 0.0) for step in range(20)]
    assert outcome.result.faults[0].time == pytest.approx(0.5, abs=0.06)


def test_an_image_is_kept_with_the_step_in_which_the_camera_gave_it(short_scene):
    camera = next(sensor for sensor in load_agent(default_agent_file()).sensors if sensor.kind is SensorKind.RGB)
    tracer = Tracer((camera,))
    for step in range(8):
        frame = Frame(step, Ego(0.0, 0.0), np.empty(0, ACTOR), np.empty(0, np.uint8))
        tracer.add_frame(frame)
        tracer.add_observation(observe(frame, {camera.id: np.zeros((4, 4, 3), np.uint8)} if step == 6 else {}))
    assert [shot.step for shot in tracer.trace().snapshots if shot.image] == [6]

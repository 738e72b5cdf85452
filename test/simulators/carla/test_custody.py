"""Taking a server over, losing it, and giving it back."""

import os
import signal
import socket
import threading
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from anticarla_ros.campaign import RunOptions, Services, conduct, create_campaign
from anticarla_ros.driving import Judge, conclude, drive
from anticarla_ros.model import Agent, CarlaServer, Control, EnvironmentFailure, Status, Traffic, Weather
from anticarla_ros.pilot import Pilot
from anticarla_ros.simulators.carla import CarlaSimulator

STOP = Control(brake=1.0)
OURS = ("vehicle", "walker", "sensor")


def client_process():
    (found,) = (child for child in psutil.Process().children() if "carla.session" in " ".join(child.cmdline()))
    return found


def set_settings(stand_in, **changes):
    stand_in.call("set_episode_settings", list((stand_in.state()["settings"] | changes).values()))


def looks(stand_in):
    """All that a campaign must put back."""
    state = stand_in.state()
    return state["settings"], state["weather"], stand_in.actors(*OURS), any(a.get("frozen") for a in state["actors"])


def test_the_server_is_synchronous_for_a_scene_and_as_before_afterwards(stand_in, simulator_on, scene_on):
    set_settings(stand_in, fixed_delta_seconds=[True, 0.125], no_rendering_mode=True)
    before = looks(stand_in)
    simulator = simulator_on(stand_in)
    simulator.reset(scene_on(weather=Weather(wetness=50.0), traffic=Traffic(pedestrians=2)))
    during = {"synchronous_mode": True, "fixed_delta_seconds": [True, 0.05], "no_rendering_mode": False}
    assert stand_in.state()["settings"].items() >= during.items()
    simulator.close()
    assert looks(stand_in) == before


@pytest.mark.slow
def test_a_client_that_aborts_costs_one_scene_and_no_settings(stand_in, simulator_on, scene_on):
    before = looks(stand_in)
    simulator = simulator_on(stand_in)
    simulator.reset(scene_on())
    client_process().kill()
    with pytest.raises(EnvironmentFailure, match="died with status -9"):
        simulator.step(STOP)
    assert simulator.reset(scene_on()).step == 0
    assert len(stand_in.actors("vehicle")) == 1
    simulator.close()
    assert looks(stand_in) == before


@pytest.mark.slow
def test_what_a_killed_campaign_left_is_swept_away(stand_in, simulator_on, scene_on):
    before = looks(stand_in)
    set_settings(stand_in, synchronous_mode=True, fixed_delta_seconds=[True, 0.05])
    stand_in.call("spawn_actor", [1, "vehicle.tesla.model3", []], [[0.0, 0.0, 0.0], [0.0, 0.0, 0.0]])
    simulator = simulator_on(stand_in, timeout=4.0)
    simulator.reset(scene_on())
    assert [actor["blueprint"] for actor in stand_in.actors("vehicle")] == [Agent().vehicle]
    simulator.close()
    assert looks(stand_in) == before


def test_a_server_that_another_campaign_holds_is_refused_and_left_alone(stand_in, simulator_on, scene_on):
    first = simulator_on(stand_in)
    first.reset(scene_on())
    with closing(simulator_on(stand_in, host="localhost")) as second, pytest.raises(EnvironmentFailure, match="holds"):
        second.reset(scene_on())
    assert first.step(STOP).step == 1
    stand_in.call("tick_cue")
    with pytest.raises(EnvironmentFailure, match="another client is ticking"):
        first.step(STOP)


def test_a_server_that_somebody_else_ticks_is_refused_and_left_alone(stand_in, simulator_on, scene_on):
    set_settings(stand_in, synchronous_mode=True, fixed_delta_seconds=[True, 0.05])
    before, done = looks(stand_in), threading.Event()

    def tick():
        while not done.wait(0.05):
            stand_in.call("tick_cue")

    ticker = threading.Thread(target=tick)
    ticker.start()
    try:
        with closing(simulator_on(stand_in)) as simulator, pytest.raises(EnvironmentFailure, match="is ticking"):
            simulator.reset(scene_on())
    finally:
        done.set()
        ticker.join()
    assert looks(stand_in) == before


def test_a_server_of_another_release_is_refused(start_stand_in, simulator_on, scene_on):
    with pytest.raises(EnvironmentFailure, match=r"server is 0\.9\.15 and the client is 0\.9\.16"):
        simulator_on(start_stand_in("--version", "0.9.15")).reset(scene_on())


@pytest.mark.parametrize(
    ("restart", "message"),
    [
        ((), "there is no CARLA server at 127.0.0.1:.*; start it"),
        (("false",), "--carla-restart exited with status 1"),
        (("/no/such/program",), "cannot run the command of --carla-restart"),
        (("true",), "there is no CARLA server .* after a wait of 0.5 s"),
    ],
)
def test_a_server_that_is_not_there_is_named(scene_on, restart, message):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        server = CarlaServer(port=deaf.getsockname()[1], timeout=0.1, restart_command=restart)
        with closing(CarlaSimulator(Agent(), server)) as simulator, pytest.raises(EnvironmentFailure, match=message):
            simulator.reset(scene_on())


@pytest.mark.slow
def test_a_server_that_hangs_is_replaced_by_the_restart_command(stand_in, simulator_on, scene_on, tmp_path):
    script = f'echo $$ > "{tmp_path}/$CARLA_PORT"; kill -9 {stand_in.process.pid}; exec "$@"'
    simulator = simulator_on(stand_in, timeout=3.0, restart_command=("sh", "-c", script, "sh", *stand_in.command))
    simulator.reset(scene_on())
    stand_in.process.send_signal(signal.SIGSTOP)
    with pytest.raises(EnvironmentFailure, match="did not answer within 3 s"):
        simulator.step(STOP)
    try:
        simulator.reset(scene_on())
        assert simulator.step(STOP).step == 1
    finally:
        os.kill(int((tmp_path / str(stand_in.server.port)).read_text()), signal.SIGKILL)


class Saboteur:
    """A `Runner` for the pilot on CARLA that kills the server in test 2, and starts it again once test 3 has begun."""

    def __init__(self, setup, stand_in):
        self._agent, self._stand_in = setup.agent, stand_in
        self._simulator = CarlaSimulator(setup.agent, stand_in.server)
        self._pilot = Pilot(setup.agent, setup.rules)
        self._judge = lambda scene: Judge(scene, setup.rules)

    def run(self, job):
        judge = self._judge(job.scene)

        def watch(frame):
            if (job.test, frame.step) == (2, 20):
                self._stand_in.close()
            judge.observe(frame)
            return judge.ended

        if job.test == 3:
            threading.Timer(1.0, self._stand_in.start).start()
        return conclude(drive(job, self._agent, self._simulator, self._pilot, watch), judge.result())

    def close(self):
        self._simulator.close()


@pytest.mark.traffic_manager
@pytest.mark.slow
def test_a_server_killed_in_mid_test_gives_one_error_and_the_campaign_goes_on(stand_in, short_files, tmp_path):
    scene = tmp_path / "scene.sdl"
    scene.write_text(short_files[0].read_text().replace("integer(0, 4)", "2").replace("uniform(0, 1)", "0"))
    options = RunOptions(scene, short_files[1], "random", tests=3, out=tmp_path / "run")
    with create_campaign(replace(options, simulator="carla", carla=(stand_in.address,))) as store:
        conduct(store, Services(runner=lambda setup, _: Saboteur(setup, stand_in)))
        results = [record.result for record in store.records()]
    assert [result.status for result in results] == [Status.PASSED, Status.ERROR, Status.PASSED]
    assert stand_in.address in results[1].error
    assert results[2].hazards[0].fired

import sys

import pytest

from anticarla_ros.model import InputError, Status
from anticarla_ros.stacks.log import KEPT_AT_EACH_END, Log

AGENT = 'stack: {python: "policy:Policy"}\n'


def policy(act="pass", reset="pass", build="pass", top=""):
    return f"""
        import sys, time
        import numpy as np
        from anticarla_ros.model import Control
        {top}
        class Policy:
            def __init__(self):
                {build}
            def reset(self, mission):
                {reset}
            def act(self, observation):
                if observation.step >= 5:
                    {act}
                return Control(brake=1)
    """


def test_it_drives_with_its_sensors_and_parameters_and_its_output_is_logged(write, driver, capsys):
    code = policy("print(observation.readings['eye'].shape, file=sys.stderr)", "print(mission.parameters)")
    eye = "sensors: [{type: sensor.camera.depth, id: eye, image_size_x: 8, image_size_y: 4}]"
    outcome, log = driver(write(AGENT + eye, policy=code))(stack={"gap": 2.5})
    assert not outcome.interruption
    assert outcome.trace.track["speed"][-1] < 4
    assert log.splitlines()[:2] == ["{'gap': 2.5}", "(4, 8)"]
    assert "gap" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("code", "message", "logged"),
    [
        (policy("1 / 0"), "raised ZeroDivisionError: division by zero at policy.py:13", "    1 / 0"),
        (policy("sys.exit(0)"), "raised SystemExit: 0", "Traceback"),
        (policy("raise KeyboardInterrupt"), "raised KeyboardInterrupt", "Traceback"),
        (policy(reset="[][0]"), "raised IndexError", "in reset"),
        (policy("return None"), "returned None from act()", "returned None"),
        (policy("return 1.0, 0.0, 0.0"), "not an anticarla_ros.model.Control", "returned (1.0"),
        (policy("return Control('1')"), "gave '1' as its throttle", "not one number"),
        (policy("return Control(steer=np.zeros(2))"), "as its steer", "not one number"),
    ],
    ids=range(8),
)
def test_a_failure_while_driving_is_a_crash_with_its_traceback(write, driver, code, message, logged):
    outcome, log = driver(write(AGENT, policy=code))()
    assert outcome.stack_crashed
    assert message in outcome.interruption
    assert logged in log


def test_a_stack_that_hangs_has_crashed_and_the_next_test_runs(write, driver):
    code = policy("while self.hangs: time.sleep(0.01)", "self.hangs = mission.parameters['hangs']")
    drive = driver(write(AGENT + "pacing: {hang_timeout: 1}", policy=code))
    outcome, log = drive(stack={"hangs": 1})
    assert outcome.stack_crashed
    assert "did not answer within 1 s at policy.py:13" in outcome.interruption
    assert "in act" in log
    assert not drive(stack={"hangs": 0})[0].interruption


def test_one_instance_drives_until_it_crashes(write, driver):
    drive = driver(write(AGENT, policy=policy(reset="1 / mission.parameters['n']", build="print('built')")))
    assert ["built" in drive(stack={"n": n})[1] for n in (1, 1, 0, 1)] == [True, False, False, True]


def test_commands_are_clamped_and_nan_is_counted(write, driver):
    clamped, _ = driver(write(AGENT, policy=policy("return Control(-3, np.nan, np.float32([9]))")))()
    plain, _ = driver(write(AGENT, policy=policy()))()
    assert (clamped.trace.track == plain.trace.track).all()
    assert (clamped.result.invalid_commands, plain.result.invalid_commands) == (15, 0)


def test_a_stack_cannot_change_the_ground_truth(write, driver, short_scene):
    code = policy("observation.objects['x'] = observation.odometry.position[0]; observation.lights[:] = 0")
    outcomes = [driver(write(AGENT, policy=text))(hazards=short_scene.hazards)[0] for text in (code, policy())]
    assert outcomes[0].result.margin == outcomes[1].result.margin


@pytest.mark.parametrize(
    ("target", "code", "words"),
    [
        ("polcy:Policy", policy(), "No module named 'polcy'; put that module in"),
        ("policy:Polcy", policy(), "did you mean 'Policy'?"),
        ("policy:Policy", policy(top="import no_such_library"), "'no_such_library' at policy.py:5"),
        ("policy:Policy", policy(top="sys.exit(2)"), "SystemExit: 2"),
        ("policy:Policy", policy("return ("), "SyntaxError"),
        ("policy:Policy", policy().replace("def reset", "def begin"), "add `def reset(self, mission)`"),
        ("random:Policy", policy(), "rename"),
    ],
    ids=range(7),
)
def test_code_that_does_not_import_is_bad_input(write, target, code, words):
    with pytest.raises(InputError) as error:
        write(f"\nstack: {{python: '{target}'}}", policy=code, random=code)
    assert error.value.place.line == 2
    assert words in error.value.message


@pytest.mark.parametrize(
    "code",
    [
        policy(top="import no_such_library"),
        policy(build="open('weights.npz')"),
        policy(reset="import no_such_library"),
        policy().replace("reset(self, mission)", "reset(self)"),
    ],
    ids=range(4),
)
def test_code_that_cannot_start_on_a_worker_is_an_error_and_no_finding(write, driver, tmp_path, code):
    agent = write(AGENT, policy=policy())
    (tmp_path / "policy.py").write_text(code.replace("\n        ", "\n"))
    outcome, _ = driver(agent)()
    assert (outcome.result.status, outcome.stack_crashed) == (Status.ERROR, False)
    assert "cannot start" in outcome.result.error


def test_two_folders_with_the_same_module_names_do_not_mix(write, driver):
    code, path = policy(reset="import late; print(early.NAME, late.NAME)", top="import early"), sys.path[:]
    drives = {
        name: driver(write(AGENT, name, policy=code, early=f"NAME = '{name}'", late=f"NAME = '{name}'"))
        for name in "ab"
    }
    assert [drives[name]()[1] for name in "abab"] == ["a a\n", "b b\n"] * 2
    assert not {"policy", "early", "late"} & sys.modules.keys()
    assert sys.path == path


def test_what_it_writes_to_its_folder_goes_to_the_tests_logs(write, driver):
    code = """
import os, pathlib
from anticarla_ros.model import Control
class Policy:
    def reset(self, mission):
        pathlib.Path(os.environ["ANTICARLA_OUTPUT"], "plan.txt").write_text("left")
    def act(self, observation):
        return Control()
"""
    outcome, _ = driver(write(AGENT, policy=code))()
    assert list(outcome.files) == ["logs/0001/files/plan.txt"]


def test_a_long_log_keeps_both_ends():
    log = Log()
    for text in ("first", *["x" * KEPT_AT_EACH_END] * 9, "last"):
        log.write(text)
    kept = log.take()
    assert (kept[:5], kept[-4:], log.take()) == ("first", "last", "")
    assert f"left out {7 * KEPT_AT_EACH_END + 9:,} characters" in kept

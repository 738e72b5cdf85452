import json

import pytest
from pydantic import TypeAdapter

from anticarla_ros.model import Agent, BuiltinStack, InputError, OutsideStack
from anticarla_ros.model.agent import LeaderboardStack, PassiveStack, PythonStack
from anticarla_ros.model.parameters import check_parameters, with_parameters

WORDS = "1.10 007 010 yes on No True 12:30 0x1F 0o17 1_000 1e3 0.00001 +1 -.5 .inf .nan null ~ 2024-13-45 2024-01-02 ="


def test_arguments_and_variables_arrive_as_typed(load):
    words = WORDS.split()
    pairs = {f"V{index}": word for index, word in enumerate(words)}
    mapping = ", ".join(f"{name}: {word}" for name, word in pairs.items())
    stack = load(f"Stack:\n  Commands: [[p, {', '.join(words)}]]\n  environment: {{{mapping}, 01: a, E: }}").stack
    assert stack.commands == (("p", *words),)
    assert stack.environment == pairs | {"01": "a", "E": ""}
    launched = load(f"stack:\n  launch: {{file: f.py, arguments: {{{mapping}}}}}").stack
    assert launched.commands[0][3:] == tuple(f"{name}:={word}" for name, word in pairs.items())


def test_a_value_that_comes_by_an_alias_stays_as_typed(load):
    stack = load("stack:\n  environment: {<<: {A: &v 1.10}}\n  commands: [[p, *v]]").stack
    assert (stack.commands, stack.environment) == ((("p", "1.10"),), {"A": "1.10"})


@pytest.mark.parametrize(
    ("text", "launched"),
    [("launch: {file: f.py}", True), ("commands: [nice /opt/bin/ros2 launch f.py]", True), ("commands: [a]", False)],
)
def test_a_stack_knows_whether_launch_starts_it(load, text, launched):
    assert load(f"stack:\n  {text}").stack.launched is launched


TUNED = """stack:
  launch: {file: f.py, arguments: {gap: "${stack.gap}", mode: "is_${stack.Mode}"}}
  environment: {STEP: "${stack.step}", PATH: "bin:${PATH}"}
"""


def test_each_test_gets_its_own_parameters_in_a_form_that_ros_reads(load):
    stack = with_parameters(load(TUNED).stack, {"gap": 5.0, "mode": "calm", "step": 1e-5})
    assert stack.commands[0][3:] == ("gap:=5.0", "mode:=is_calm")
    assert stack.environment == {"STEP": "0.00001", "PATH": "bin:${PATH}"}


def test_a_parameter_must_be_declared_and_an_unused_one_is_named(load, caplog):
    with pytest.raises(InputError, match=r"stack.gap.*did you mean 'gaps'"):
        check_parameters(load(TUNED), ["stack.gaps", "stack.mode", "stack.step", "let.gap"], "a.yaml")
    check_parameters(load(TUNED), ["stack.gap", "stack.mode", "stack.step", "stack.spare"], "a.yaml")
    assert caplog.messages == [
        "a.yaml: stack.spare has no effect, as this file does not give ${stack.spare} to the stack"
    ]


@pytest.mark.parametrize(
    "stack", [BuiltinStack(), OutsideStack(), PassiveStack(), PythonStack("a:B", "/x"), LeaderboardStack("a.py", "c")]
)
def test_each_kind_of_stack_is_stored_as_itself(stack):
    codec = TypeAdapter(Agent)
    assert codec.validate_json(codec.dump_json(Agent(stack=stack))).stack == stack


def test_the_stacks_of_store_format_1_load():
    outside = {"commands": [], "folder": "/x", "environment": {}, "restart": False, "topics": {}, "frames": {}}
    for stored, stack in (({"perception": "sensors"}, BuiltinStack()), (outside, OutsideStack((), "/x", {}, False))):
        assert TypeAdapter(Agent).validate_json(json.dumps({"stack": stored})).stack == stack

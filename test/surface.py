"""The public surface, as lines of `name: shape`. Run this file (`make surface`) to add what is new to the snapshot."""

import dataclasses
import inspect
import os
import pkgutil
import subprocess
import sys
import tempfile
import time
from enum import Enum
from importlib import import_module
from pathlib import Path

import typer

import anticarla_ros

SNAPSHOT = Path(__file__).with_name("surface.txt")
ROOT = Path(anticarla_ros.__file__).parents[1]
GRAPH = ("topic ", "service ")


def read_snapshot():
    return {
        name: shape.strip() for name, _, shape in (line.partition(":") for line in SNAPSHOT.read_text().splitlines())
    }


def broken(promised, present):
    """The promises that the present surface does not keep."""
    return [
        f"{name} was `{shape}`, and is {f'`{present[name]}`' if name in present else 'gone'}"
        for name, shape in promised.items()
        if name not in present or not keeps(shape, present[name])
    ]


def keeps(old, new):
    """A signature may gain optional parameters, and a parameter may become optional. Anything else stays as it is."""
    if not (old.startswith("(") and new.startswith("(")):
        return old in {new, ""}
    (old_placed, old_named), (new_placed, new_named) = parameters(old), parameters(new)
    before, now = {**old_placed, **old_named}, {**new_placed, **new_named}
    return (
        list(new_placed)[: len(old_placed)] == list(old_placed)
        and all(name in now and now[name] >= optional for name, optional in before.items())
        and all(optional for name, optional in now.items() if name not in before)
    )


def parameters(shape):
    """Whether each is optional: those that can be given by position, and those that must be named."""
    parts = shape.strip("()").partition("/*")[::2]
    return [{word.rstrip("="): word.endswith("=") for word in part.replace(",", " ").split()} for part in parts]


def signature(function):
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:  # An exception that has the built-in constructor.
        return ""
    placed, named = [], []
    for each in found:
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        word = stars + each.name + ("=" if stars or each.default is not each.empty else "")
        (named if each.kind in {each.KEYWORD_ONLY, each.VAR_KEYWORD} else placed).append(word)
    return f"({', '.join([*placed, *['/*'] * bool(named), *named])})"


def members(name, value):
    if not inspect.isclass(value) or not value.__module__.startswith("anticarla_ros"):
        yield name, signature(value) if inspect.isfunction(inspect.unwrap(value)) else ""
        return
    if issubclass(value, Enum):
        yield name, ""
        yield from ((f"{name}.{member.name}", repr(member.value)) for member in value)
        return
    yield name, "" if getattr(value, "_is_protocol", False) else signature(value)
    ours = (base for base in value.__mro__ if base.__module__.startswith("anticarla_ros"))
    fields = {field.name for field in dataclasses.fields(value)} if dataclasses.is_dataclass(value) else set()
    for attribute in {attribute for base in ours for attribute in vars(base)} - fields:
        if not attribute.startswith("_"):
            member = getattr(value, attribute)
            yield f"{name}.{attribute}", signature(member) if inspect.isroutine(member) and callable(member) else ""


def python_names(promised=()):
    """What each package exports. A promised name counts wherever it can still be imported from."""
    packages = [found.name for found in pkgutil.walk_packages(anticarla_ros.__path__, "anticarla_ros.") if found.ispkg]
    names = {f"{package} {name}" for package in packages for name in getattr(import_module(package), "__all__", ())}
    names |= {f"{words[1]} {words[2].partition('.')[0]}" for words in map(str.split, promised) if words[0] == "python"}
    for path in names:
        try:
            value = pkgutil.resolve_name(path.replace(" ", ":"))
        except (ImportError, AttributeError):
            continue
        yield from members(f"python {path}", value)


def commands(command=None, name="command anticarla"):
    command = command or typer.main.get_command(import_module("anticarla_ros.cli.app").app)
    yield name, ""
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield (
        f"{name} ARGUMENTS",
        f"({', '.join(f'a{at}' + '=' * (not each.required) for at, each in enumerate(arguments))})",
    )
    for option in (each for each in command.params if each not in arguments):
        for flag in (*option.opts, *option.secondary_opts):
            yield f"{name} {flag}", "switch" if option.is_flag else "value"
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def launch_arguments():
    return ((f"launch {name}", "") for name in import_module("anticarla_ros.nodes.process_list").OPTIONS)


def interfaces():
    """Each field and constant of each message, service and action."""
    for package, folder in (("anticarla", ROOT), *((path.name, path) for path in ROOT.glob("compat/*"))):
        for file in (file for kind in ("msg", "srv", "action") for file in folder.glob(f"{kind}/*.{kind}")):
            for part, text in enumerate(file.read_text().split("\n---")):
                for line in filter(None, (line.partition("#")[0].strip("- ") for line in text.splitlines())):
                    kind, field, *_ = line.split()
                    yield f"interface {package}/{file.name} {part} {field}", kind


def graph():
    """The topics and services of a campaign that really runs."""
    import rclpy

    context = rclpy.Context()
    context.init(args=[], initialize_logging=False)
    node, found = rclpy.create_node("surface", context=context), {}
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "scene.sdl")
        scene.write_text("scene short { track { length: 100 m  duration: 3 s } weather { wetness: uniform(0, 9) } }")
        command = [
            sys.executable,
            "-m",
            "anticarla_ros.cli",
            "run",
            scene,
            "--tests",
            "3",
            "--out",
            Path(folder, "out"),
        ]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None:
                found |= {f"topic {name}": types[0] for name, types in node.get_topic_names_and_types()}
                found |= {f"service {name}": types[0] for name, types in node.get_service_names_and_types()}
                time.sleep(0.1)
    context.shutdown()
    assert run.returncode == 0
    return {name: kind for name, kind in found.items() if not kind.startswith(("rcl_interfaces", "type_description"))}


def static_surface(promised=()):
    return dict([*python_names(promised), *commands(), *launch_arguments(), *interfaces()])


def main():
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    promised = read_snapshot() if SNAPSHOT.exists() else {}
    present = static_surface(promised) | graph()
    kept = {name: shape for name, shape in promised.items() if broken({name: shape}, present)}
    SNAPSHOT.write_text("".join(f"{name}: {shape}".strip() + "\n" for name, shape in sorted((present | kept).items())))
    sys.exit("\n".join(broken(promised, present)) or None)


if __name__ == "__main__":
    main()

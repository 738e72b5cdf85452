"""The minimised scenes in a campaign's `modes/` folder."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from anticarla_ros.campaign import Plan
from anticarla_ros.findings.explanation import Mode
from anticarla_ros.model import InputError, Place
from anticarla_ros.model.wording import listed

FOLDER = "modes"
FLAKY_MARK = "// flaky"
"""A scene file with a line that starts so must pass many times before `regress` calls it fixed."""


def heading(mode: Mode, plan: Plan) -> str:
    """The comment that a minimised scene starts with."""
    inputs = (Path(name).name for name in (plan.agent_file, *(file.name for file in plan.setup.rules.files)))
    origin = f"Minimised from test {mode.example}, which was driven with {listed(list(inputs))}."
    lines = [f"// {' '.join(line.split())}" for line in (f"The stack {mode.sentence}.", origin)]
    if mode.reproduction.flaky:
        lines.append(f"{FLAKY_MARK}: {mode.reproduction.failures} of {mode.reproduction.runs} reruns failed.")
    return "".join(f"{line}\n" for line in lines)


def check_replaceable(campaign: Path, earlier: Iterable[Mode]) -> None:
    """Refuses to go on where a numbered scene is not as `explain` left it: it is the user's."""
    folder = campaign / FOLDER
    if folder.exists() and not folder.is_dir():
        raise InputError(Place(str(folder)), "this file is where the minimised scenes go; move it away")
    ours = {campaign / mode.file: mode.scene_text.encode() for mode in earlier if mode.file}
    for path in sorted(folder.glob("*.sdl")):
        if path.stem.isdecimal() and not (path.is_file() and path.read_bytes() == ours.get(path)):
            message = "`explain` did not write this as it is, and would replace it; move it away or rename it"
            raise InputError(Place(str(path)), message)


def remove_scenes(campaign: Path, modes: Sequence[Mode]) -> None:
    for mode in modes:
        if mode.file:
            (campaign / mode.file).unlink(missing_ok=True)


def write_scenes(campaign: Path, modes: Sequence[Mode]) -> None:
    for mode in modes:
        if mode.file:
            (campaign / mode.file).parent.mkdir(exist_ok=True)
            (campaign / mode.file).write_bytes(mode.scene_text.encode())

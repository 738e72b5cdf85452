"""The folder in which a stack may leave files of its own."""

import os
import shutil
from pathlib import Path

OUTPUT_VARIABLE = "ANTICARLA_OUTPUT"
"""The environment variable that names it."""


def offer_output(scratch: Path) -> Path:
    """Makes the folder for a stack that runs inside this process, and tells it."""
    output = scratch / "output"
    output.mkdir(exist_ok=True)
    os.environ[OUTPUT_VARIABLE] = str(output)
    return output


def hand_over_files(output: Path, logs: Path) -> None:
    """Moves the files to `files/` among a test's logs. Folders stay, as a stack that keeps running may need them."""
    for path in sorted(output.rglob("*")):
        if path.is_file() and not path.is_symlink():
            target = logs / "files" / path.relative_to(output)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)

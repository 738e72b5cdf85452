"""`anticarla import`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo


def import_original(
    scene: Annotated[Path, Argument(metavar="SCENE_YML", help="The original's scene_description.yml.")],
    agent: Annotated[Path, Argument(metavar="AGENT_YML", help="The original's agent_description.yml.")],
    sampler: Annotated[Path, Argument(metavar="SAMPLER_YML", help="The original's sampler_description.yml.")],
    *,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the new files. None is overwritten.")],
) -> None:
    """Convert the files of the original ANTI-CARLA, and name each key that is not carried over."""
    from anticarla_ros.original import convert

    conversion = convert(scene, agent, sampler)
    conversion.save(out)
    for note in conversion.notes:
        echo(note)
    echo(f"wrote {', '.join(conversion.files)} in {out}")

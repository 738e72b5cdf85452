"""`anticarla report`."""

import typer

from anticarla_ros.cli import options
from anticarla_ros.findings import write_report


def report(folder: options.Folder) -> None:
    """Write DIR/report.html, one page that works offline. It works while the campaign runs."""
    typer.echo(write_report(folder))

"""The list of commands."""

from typing import Annotated

import typer

from anticarla_ros import __version__
from anticarla_ros.campaign import ExitStatus, run_to_exit
from anticarla_ros.cli import (
    check,
    compare,
    doctor,
    estimate,
    explain,
    export,
    import_original,
    library,
    reach,
    regress,
    repair,
    replay,
    report,
    rules,
    run,
    sample,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(run.run)
app.command()(run.resume)
app.command()(estimate.estimate)
app.command()(library.library)
app.command()(check.check)
app.command()(sample.sample)
app.command()(export.export)
app.command()(replay.replay)
app.command()(explain.explain)
app.command()(repair.repair)
app.command()(report.report)
app.command()(regress.regress)
app.command()(compare.compare)
app.command()(doctor.doctor)
app.command("import")(import_original.import_original)
rules.app.command()(reach.reach)
app.add_typer(rules.app, name="rules")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"anticarla {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    _version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find the conditions under which a driving stack fails."""


def main() -> int:
    return run_to_exit(lambda: app(prog_name="anticarla") or ExitStatus.DONE)

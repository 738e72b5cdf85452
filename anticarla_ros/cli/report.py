"""`anticarla report`."""

from dataclasses import replace
from typing import Annotated

from typer import Option, echo

from anticarla_ros import findings
from anticarla_ros.campaign import Store
from anticarla_ros.cli import options
from anticarla_ros.cli.extra_tests import show_progress, workers_for
from anticarla_ros.findings.replaying import for_watching
from anticarla_ros.model import EnvironmentFailure, InputError, Place, Status, Trace


def report(
    folder: options.Folder,
    *,
    play: Annotated[
        list[int] | None,
        Option(
            metavar="TEST", min=1, max=2**31, help="Give this test a player. A pass is driven again. May be repeated."
        ),
    ] = None,
) -> None:
    """Write DIR/report.html, one page that works offline. It works while the campaign runs."""
    if play:
        from anticarla_ros.findings.report.players import add_player

        with Store.open(folder) as store:
            for test in dict.fromkeys(play):
                add_player(folder, store.record(test), _whole_trace(store, test))
    echo(findings.write_report(folder))


def _whole_trace(store: Store, test: int) -> Trace:
    """A pass has not kept all its surroundings. A second drive has them, if it goes as the first did."""
    result, stored = store.record(test).result, store.trace(test)
    if len(stored.track) < 2:
        raise InputError(Place("--play"), f"test {test} ended before it had driven, so there is nothing to play")
    if result.status is not Status.PASSED or result.excused:
        return stored
    show_progress(f"driving test {test} again, for its surroundings")
    setup = for_watching(store.plan.setup)
    try:
        again = findings.replay(store, test, setup, workers_for(setup))
        if again.reproduced:
            return again.trace
        problem = f"test {test} went another way this time"
    except EnvironmentFailure as error:
        problem = str(error)
    show_progress(f"{problem}; its player shows the stored drive, without traffic and lights")
    return replace(stored, snapshots=())

"""`anticarla compare`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer import Argument, echo

from anticarla_ros import findings
from anticarla_ros.campaign import Store
from anticarla_ros.findings import Comparison, Tally, counted
from anticarla_ros.model import Status

_PAIRS_NAMED = 8
_OUTCOMES = {
    "both fail": (Status.FAILED, Status.FAILED),
    "only A fails": (Status.FAILED, Status.PASSED),
    "only B fails": (Status.PASSED, Status.FAILED),
    "both pass": (Status.PASSED, Status.PASSED),
}


def compare(
    first: Annotated[Path, Argument(metavar="DIR", help="Campaign A.")],
    second: Annotated[Path, Argument(metavar="DIR", help="Campaign B.")],
) -> None:
    """Set two campaigns side by side, and pair the tests of identical scenes."""
    with Store.open(first) as ours, Store.open(second) as theirs:
        comparison = findings.compare(ours, theirs)
        names = [f"{store.folder}, testing {store.plan.under_test}" for store in (ours, theirs)]
        samplers = [store.plan.sampler.name for store in (ours, theirs)]
    echo(f"A: {names[0]}\nB: {names[1]}\nThey differ in: {', '.join(comparison.differences) or 'no recorded input'}")
    failures = sorted({failure for tally in comparison.tallies for failure in tally.worst_failures})
    columns = [
        {"sampler": sampler, **_figures(tally), **{f"  {mode}": tally.worst_failures[mode] for mode in failures}}
        for sampler, tally in zip(samplers, comparison.tallies, strict=True)
    ]
    table = Table("", "A", "B")
    for label in columns[0]:
        table.add_row(Text(label), *(Text(str(column[label])) for column in columns))
    Console().print(table)
    for line in _pairing(comparison):
        echo(line)


def _figures(tally: Tally) -> dict[str, object]:
    failed = tally.counts[Status.FAILED]
    return {
        "tests": tally.counts.total(),
        "errors": tally.counts[Status.ERROR],
        "mean driving score": "-" if tally.driving_score is None else f"{tally.driving_score:.1f}",
        "first failed test": tally.first_failure or "-",
        "failed": f"{failed} ({failed / tally.driven:.0%})" if tally.driven else 0,
    }


def _pairing(comparison: Comparison) -> Iterator[str]:
    if not comparison.pairs:
        yield "Unpaired: no scene has a verdict in both. The figures compare the two searches, and not the stacks."
        yield "To pair them, run both with one scenario, one seed and a sampler that does not adapt, such as halton."
        return
    scenes = counted(len(comparison.pairs), "identical scene")
    if comparison.fully_paired:
        yield f"Paired: {scenes}."
    else:
        alone = [tally.driven - len(comparison.pairs) for tally in comparison.tallies]
        yield f"Partly paired: {scenes}. The table is unpaired: A has {alone[0]} other tests, and B {alone[1]}."
    for label, statuses in _OUTCOMES.items():
        pairs = comparison.pairs_with(*statuses)
        names = [str(a.test) if a.test == b.test else f"{a.test}/{b.test}" for a, b in pairs[:_PAIRS_NAMED]]
        which = f"  (tests {', '.join(names)}{', ...' * (len(pairs) > _PAIRS_NAMED)})"
        yield f"  {label:<14}{len(pairs)}{which if pairs and Status.FAILED in statuses else ''}"
    if (p_value := comparison.p_value) is not None:
        yield f"McNemar's exact test of the pairs that disagree: p = {p_value:.2g}"

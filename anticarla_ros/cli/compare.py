"""`anticarla compare`."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, median, stdev
from typing import Annotated

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text
from typer import Argument, echo

from anticarla_ros.campaign import Store
from anticarla_ros.findings import Comparison
from anticarla_ros.findings.comparison import agent_differences, compare_groups, pool_by_seed, tally_of
from anticarla_ros.model import Status
from anticarla_ros.model.result import GUARD_NOTICE
from anticarla_ros.model.wording import counted

_PAIRS_NAMED = 8
_OUTCOMES = {
    "both fail": (Status.FAILED, Status.FAILED),
    "only A fails": (Status.FAILED, Status.PASSED),
    "only {} fails": (Status.PASSED, Status.FAILED),
    "both pass": (Status.PASSED, Status.PASSED),
}


def compare(
    first: Annotated[Path, Argument(metavar="DIR", help="Campaign A.")],
    second: Annotated[Path, Argument(metavar="DIR", help="Another campaign.")],
    more: Annotated[list[Path] | None, Argument(metavar="[DIR]...", help="Further campaigns.")] = None,
) -> None:
    """Set campaigns side by side. Those that differ only in their seed are pooled, and identical scenes are paired."""
    folders = [first, second, *(more or ())]
    with ExitStack() as stack:
        pooled = pool_by_seed([stack.enter_context(Store.open(folder)) for folder in folders])
        groups = {_letter(number): group for number, group in enumerate(pooled)}
        for letter, group in groups.items():
            echo(f"{letter}: {', '.join(str(store.folder) for store in group)}, testing {group[0].plan.under_test}")
        others = {letter: compare_groups(pooled[0], group) for letter, group in groups.items() if letter != "A"}
        for letter, comparison in others.items():
            who = "They differ" if len(others) == 1 else f"A and {letter} differ"
            ours, theirs = pooled[0][0].plan, groups[letter][0].plan
            budget = ("budget",) * (ours.sampler.tests != theirs.sampler.tests)
            echo(f"{who} in: {', '.join(comparison.differences + budget) or 'no recorded input'}")
            for line in agent_differences(ours.setup.agent, theirs.setup.agent):
                echo(f"  {line}")
        Console().print(_table(groups))
        if guarded := [letter for letter, group in groups.items() if group[0].plan.setup.guard]:
            echo(f"Under the guard: {', '.join(guarded)}. {GUARD_NOTICE}")
    if len(pooled) < len(folders):
        echo("Campaigns that differ only in their seed are pooled. A ± is the 95% interval of the mean over seeds.")
    if not others:
        echo("Unpaired: there is one column, as the campaigns differ only in their seed.")
    for letter, comparison in others.items():
        lines = _pairing(comparison, letter, names_tests=len(pooled[0]) == len(groups[letter]) == 1)
        echo(f"A and {letter}: " * (len(others) > 1) + "\n".join(lines))


def _letter(number: int) -> str:
    return (_letter(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def _table(groups: dict[str, list[Store]]) -> Table:
    is_pooled = any(len(group) > 1 for group in groups.values())
    columns = [_figures(group) | (_over_seeds(group) if is_pooled else {}) for group in groups.values()]
    table = Table(Column(overflow="fold"), *groups)
    for label in columns[0]:
        table.add_row(Text(label), *(Text(str(column[label])) for column in columns))
    tallies = [tally_of(group) for group in groups.values()]
    for word, counts in {"by": [t.worst_failures for t in tallies], "in": [t.by_scenario for t in tallies]}.items():
        table.add_section()
        for name in sorted({name for each in counts for name in each}):
            table.add_row(Text(f"failed {word} {name}"), *(str(each[name]) for each in counts))
    return table


def _figures(group: Sequence[Store]) -> dict[str, object]:
    tally = tally_of(group)
    failed = tally.counts[Status.FAILED]
    first = median(tally_of([store]).first_failure or math.inf for store in group)
    return {
        "sampler": group[0].plan.sampler.name,
        "tests": tally.counts.total(),
        "errors": tally.counts[Status.ERROR],
        "mean driving score": "-" if tally.driving_score is None else f"{tally.driving_score:.1f}",
        "first failed test": "-" if math.isinf(first) else f"{first:g}" + " (median)" * (len(group) > 1),
        "failed": f"{failed} ({failed / tally.driven:.0%})" if tally.driven else 0,
    }


def _over_seeds(group: Sequence[Store]) -> dict[str, object]:
    tallies = [tally_of([store]) for store in group]
    return {
        "seeds": len(group),
        "failures a campaign": _mean([tally.counts[Status.FAILED] for tally in tallies]),
        "kinds of failure a campaign": _mean([len(tally.worst_failures) for tally in tallies]),
    }


def _mean(counts: Sequence[int]) -> str:
    """With Student's interval."""
    from scipy.special import stdtrit

    if len(counts) == 1:
        return str(counts[0])
    return f"{fmean(counts):.1f} ± {stdtrit(len(counts) - 1, 0.975) * stdev(counts) / math.sqrt(len(counts)):.1f}"


def _pairing(comparison: Comparison, other: str, *, names_tests: bool) -> Iterator[str]:
    if not comparison.pairs:
        yield "Unpaired: no scene has a verdict in both. The figures compare the two searches, and not the stacks."
        yield "To pair them, run both with one scenario, one seed and a sampler that does not adapt, such as halton."
        return
    scenes = counted(len(comparison.pairs), "identical scene")
    if comparison.fully_paired:
        yield f"Paired: {scenes}."
    else:
        alone = [tally.driven - len(comparison.pairs) for tally in comparison.tallies]
        rest = f"A has {alone[0]} other tests, and {other} {alone[1]}"
        yield f"Partly paired: {scenes}. The table is unpaired: {rest}."
    for label, statuses in _OUTCOMES.items():
        pairs = comparison.pairs_with(*statuses)
        names = [str(a.test) if a.test == b.test else f"{a.test}/{b.test}" for a, b in pairs[:_PAIRS_NAMED]]
        which = f"  (tests {', '.join(names)}{', ...' * (len(pairs) > _PAIRS_NAMED)})"
        is_named = names_tests and bool(pairs) and Status.FAILED in statuses
        yield f"  {label.format(other):<14}{len(pairs)}{which * is_named}"
    if (p_value := comparison.p_value) is not None:
        yield f"McNemar's exact test of the pairs that disagree: p = {p_value:.2g}"

"""What a campaign shows on the terminal: progress on standard error, and a closing table on standard output."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from anticarla_ros.campaign.caveats import EventTimes, caveats_of
from anticarla_ros.campaign.loop import Observer
from anticarla_ros.campaign.overview import describe_miss, tally_scenarios
from anticarla_ros.campaign.probability import describe_probability, estimate_of, percent
from anticarla_ros.campaign.store import Store
from anticarla_ros.model import Infraction, Record, Result, Status, Values
from anticarla_ros.model.result import GUARD_NOTICE, GuardReport
from anticarla_ros.model.wording import counted
from anticarla_ros.scoring import describe_kind

_LINES_WITHOUT_A_TERMINAL = 20
_TESTS_NAMED = 6
_HITS = {
    **{name: f"hits a {name}" for name in ("car", "van", "truck", "bus", "child", "cone", "barrier")},
    "bicycle": "hits a cyclist",
    "motorbike": "hits a motorcyclist",
    "animal": "hits an animal",
    "debris": "hits debris",
}


def describe_values(values: Values) -> str:
    return " ".join(
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}" for name, value in values.items()
    )


def describe_deed(found: Infraction) -> str:
    """As in `hits a child at 39 km/h`, or `breaks a requirement (comfort)`."""
    deed = _HITS.get(found.other_class) or describe_kind(found.kind)
    speed = "" if found.impact_speed is None else f" at {found.impact_speed * 3.6:.0f} km/h"
    return f"{deed}{speed}{f' ({found.name})' if found.name else ''}"


def describe_infraction(found: Infraction) -> str:
    return f"{describe_deed(found)}, after {found.time:.1f} s"


class ProgressDisplay(Observer):
    """A progress bar, and each failure and error as it is found. Under `ros2 launch` the bar is printed as lines."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
        columns = (BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"), TimeElapsedColumn())
        self._bar = Progress(
            *columns,
            TimeRemainingColumn(),
            console=self._console,
            refresh_per_second=2,
            redirect_stdout=False,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("starting", total=None)
        self._counts: Counter[Status] = Counter()
        self._tests = 0
        self._suite: Store | None = None

    def __enter__(self) -> "ProgressDisplay":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def began(self, store: Store) -> None:
        plan = store.plan
        self._tests = plan.sampler.tests
        self._counts = store.counts()
        self._counts[Status.ERROR] = len(store.set_apart())  # The other errors are driven again.
        search = f"{counted(self._tests, 'test')} by the {plan.sampler.name} sampler"
        if plan.is_suite:
            self._suite = store
            search = f"{len(store.scenarios)} scenarios, {search}"
        self._console.print(f"{plan.name}: {search}, into {store.folder}, testing {plan.under_test}")
        self._advance()

    def finished(self, record: Record) -> None:
        result = record.result
        self._counts[result.status] += 1
        where = (f", in {self._suite.scenario_name(record.test)}" if self._suite else "", "dim")
        if result.status is Status.FAILED:
            what = f" {result.worst_mode}: {describe_infraction(result.worst_failure)}"
            head = (f"test {record.test} failed", "bold red")
            self._console.print(Text.assemble(head, what, where))
        elif result.status is Status.ERROR:
            head = (f"test {record.test} {'set apart' if result.set_apart else 'error'}", "bold yellow")
            self._console.print(Text.assemble(head, f" {result.error}", where))
        self._advance()

    def _advance(self) -> None:
        done = self._counts.total()
        tally = f"{self._counts[Status.FAILED]} failed, {self._counts[Status.ERROR]} errors"
        self._bar.update(self._task, total=self._tests, completed=done, description=tally)
        if self._bar.disable and done and done % max(1, self._tests // _LINES_WITHOUT_A_TERMINAL) == 0:
            filled = _LINES_WITHOUT_A_TERMINAL * done // self._tests
            self._console.print(f"[{'#' * filled:-<{_LINES_WITHOUT_A_TERMINAL}}] {done}/{self._tests} {tally}")


def print_summary(store: Store) -> None:
    """Each outcome with its tests, when the events fired, and whatever makes a pass mean less than it seems."""
    outcomes: dict[tuple[Status, str], list[int]] = defaultdict(list)
    remarks: dict[str, list[int]] = defaultdict(list)
    events = EventTimes()
    guarded: list[GuardReport] = []
    for record in store.records():
        guarded += filter(None, [record.result.guard])
        outcomes[record.result.status, _outcome(record.result)].append(record.test)
        if not store.plan.is_suite:
            events.add(record)
        for remark in _remarks(record.result):
            remarks[remark].append(record.test)
    if retried := list(store.incidents()):
        remarks["interrupted, and driven again"] = retried
    if not outcomes:
        return
    title = Text(f"{store.plan.name} in {store.folder}")
    if store.plan.is_suite:
        Console().print(_scenario_table(store, title))
    table = Table("Outcome", "Tests", "Which", title=None if store.plan.is_suite else title, title_justify="left")
    styles = {Status.FAILED: "red", Status.ERROR: "yellow", Status.PASSED: "green"}
    for (status, outcome), tests in sorted(
        outcomes.items(), key=lambda row: (list(styles).index(row[0][0]), -len(row[1]))
    ):
        table.add_row(Text(outcome, styles[status]), str(len(tests)), _first_few(tests))
    table.add_section()
    for remark, tests in (remarks | events.summary()).items():
        table.add_row(Text(remark, "dim"), str(len(tests)), _first_few(tests))
    Console().print(table)
    _print_guard(guarded)
    if estimate := estimate_of(store):
        Console(soft_wrap=True, highlight=False).print(
            f"Probability of failure under the declared distributions: {describe_probability(estimate)};"
            f" safe bound {percent(estimate.safe_bound)}"
        )


def _print_guard(reports: list[GuardReport]) -> None:
    if not reports:
        return
    count, seconds = sum(each.interventions for each in reports), sum(each.seconds for each in reports)
    unenforced = ", ".join(dict.fromkeys(name for each in reports for name in each.unenforced))
    lacks = f" It cannot enforce: {unenforced}." if unenforced else ""
    text = f"Interventions of the guard: {count}, for {seconds:.1f} s in all.{lacks}\n{GUARD_NOTICE}"
    Console(soft_wrap=True, highlight=False, markup=False).print(text)


def _scenario_table(store: Store, title: Text) -> Table:
    table = Table(
        Column("Scenario", overflow="fold"), "Tests", "Failures", "Nearest miss", title=title, title_justify="left"
    )
    for tally in tally_scenarios(store):
        tests = f"{tally.tests} ({tally.errors} in error)" if tally.errors else str(tally.tests)
        miss = describe_miss(tally.nearest_miss) if tally.nearest_miss else "-" if tally.tests else "not tested"
        table.add_row(Text(tally.name), tests, Text(str(tally.failures), "red" if tally.failures else ""), miss)
    table.add_section()
    for name, reason in store.plan.left_out.items():
        table.add_row(Text(name), "left out", "-", Text(reason), style="dim")
    return table


def _outcome(result: Result) -> str:
    return "set apart: not a fair test" if result.set_apart else f"{result.status.value} {result.worst_mode}"


def _remarks(result: Result) -> Iterable[str]:
    conflicts = (f"rule conflict: {' and '.join(conflict.names)}" for conflict in result.rule_conflicts)
    broken = (f"broke the rule '{rule.name}'" for rule in result.broken_rules)
    guarded = ["the guard intervened"] if result.guard and result.guard.interventions else []
    return dict.fromkeys((*(caveat.text for caveat in caveats_of(result)), *conflicts, *broken, *guarded))


def _first_few(tests: list[int]) -> str:
    return ", ".join(map(str, tests[:_TESTS_NAMED])) + (", ..." if len(tests) > _TESTS_NAMED else "")

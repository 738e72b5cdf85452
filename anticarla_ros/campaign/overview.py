"""A campaign scenario by scenario: the table that opens the summary and the report of a suite."""

from collections import Counter
from dataclasses import dataclass, field

from anticarla_ros.campaign.store import Store
from anticarla_ros.model import Record, Status


@dataclass
class ScenarioTally:
    name: str
    tests: int = 0
    failures: int = 0
    errors: int = 0
    nearest_miss: Record | None = None
    """The passed test with the least margin."""
    modes: Counter[str] = field(default_factory=Counter)
    """The failures, by `Result.worst_mode`."""

    def add(self, record: Record) -> None:
        self.tests += 1
        if record.result.status is Status.FAILED:
            self.failures += 1
            self.modes[record.result.worst_mode] += 1
        elif record.result.status is Status.ERROR:
            self.errors += 1
        else:
            self.nearest_miss = min(self.nearest_miss or record, record, key=_margin)


def tally_scenarios(store: Store) -> list[ScenarioTally]:
    """Every scenario, tested or not. The greatest share of failures comes first, and then the nearest miss."""
    tallies = {name: ScenarioTally(name) for name in store.scenarios}
    for record in store.records():
        tallies[store.scenario_name(record.test)].add(record)
    return sorted(tallies.values(), key=lambda each: (-each.failures / max(each.tests, 1), _margin(each.nearest_miss)))


def describe_miss(record: Record) -> str:
    """As in `test 17: margin 0.12, 0.4 m away`. The distance is the least to any road user."""
    distance = record.result.min_distance
    return f"test {record.test}: margin {_margin(record):.2g}" + (
        "" if distance is None else f", {distance:.1f} m away"
    )


def _margin(record: Record | None) -> float:
    return float("inf") if record is None or record.result.margin is None else record.result.margin

"""What `repair` found. These values are kept in the store as JSON, so a change here is a change of its format."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from anticarla_ros.campaign import Store

_DOCUMENT = "repair"


@dataclass(frozen=True)
class Share:
    """`count` of `total` scenes, with Clopper and Pearson's 95% interval."""

    count: int = 0
    total: int = 0
    low: float = 0.0
    high: float = 1.0

    def __str__(self) -> str:
        return f"{self.count} of {self.total} ({self.low:.0%} to {self.high:.0%})" if self.total else "-"


@dataclass(frozen=True)
class Mean:
    """A mean of ratios over `scenes`, with its 95% interval. Fewer than two scenes give no interval."""

    value: float
    scenes: int
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        return f"{self.value:.0%}" + ("" if self.low is None else f" ({self.low:.0%} to {self.high:.0%})")


@dataclass(frozen=True)
class Effect:
    """The same scenes, driven before and after the repair. Scenes with an error are only counted in `errors`."""

    name: str
    fixed: Share = Share()
    """Of the scenes that failed before."""
    broken: Share = Share()
    """Of the scenes that passed before."""
    not_met: int = 0
    """Failures that now pass, but never met their hazard. They are not fixed."""
    errors: int = 0
    progress: Mean | None = None
    """The distance that is driven, as a share of that before. A failure's distance ends where it failed."""
    extra_time: Mean | None = None
    """How much longer the same distance takes, in scenes that pass both times. 0.05 is 5% longer."""

    @property
    def scenes(self) -> int:
        return self.fixed.total + self.broken.total

    @property
    def failed_before(self) -> int:
        return self.fixed.total

    @property
    def failed_after(self) -> int:
        """It includes `not_met`."""
        return self.fixed.total - self.fixed.count + self.broken.count


@dataclass(frozen=True)
class RepairRule:
    """`effect` is over the judged scenes in which the rule was active. `text` is as proposed, on one line."""

    name: str
    text: str
    effect: Effect


@dataclass(frozen=True)
class ModeRepair:
    """`fixed` counts the mode's scenes that rules were fitted to. `why_not` says why some or all were not fixed."""

    headline: str
    tests: tuple[int, ...]
    rules: tuple[str, ...]
    fixed: Share
    why_not: str = ""


@dataclass(frozen=True)
class Repair:
    modes: tuple[ModeRepair, ...]
    rules: tuple[RepairRule, ...]
    effects: tuple[Effect, ...]
    """Of all rules together, on each set of scenes."""
    clear_drive: float | None
    """How much longer a clear, empty drive takes, on the route where that is most."""
    guard: bool
    """Whether the guard enforced the rules. `GUARD_NOTICE` must then be shown."""
    files: dict[str, str]
    """The text of each file that was written, by its path."""
    objections: tuple[str, ...]
    """The bounds that the rules do not keep to, and what could not be judged."""
    notes: tuple[str, ...]
    budget: int
    extra_tests: int

    @property
    def accepted(self) -> bool:
        return bool(self.rules) and not self.objections


_CODEC = TypeAdapter(Repair)


def load_repair(store: Store) -> Repair | None:
    text = store.document(_DOCUMENT)
    with store.reading("the repair"):
        return None if text is None else _CODEC.validate_json(text)


def save_repair(store: Store, repair: Repair) -> None:
    store.put_document(_DOCUMENT, _CODEC.dump_json(repair).decode())

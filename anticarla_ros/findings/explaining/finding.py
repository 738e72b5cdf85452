"""One minimised failure, with the tests that need the same. Findings of one cause make a mode."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from anticarla_ros.findings.explaining.causes import BY_WEATHER, GRIP, WATER, Cause, weather_of
from anticarla_ros.findings.explaining.parameters import ReducibleParameter, Role, weather_stress
from anticarla_ros.findings.explaining.probes import FailingTest
from anticarla_ros.findings.explaining.reduction import Reduction
from anticarla_ros.findings.explanation import Change, Condition, Counterfactual, Reproduction
from anticarla_ros.findings.harm import Harm, harm_of
from anticarla_ros.findings.manoeuvres import Manoeuvre
from anticarla_ros.model import Scene, Value, Weather


@dataclass(eq=False)
class Finding:
    reduction: Reduction
    reproduction: Reproduction
    manoeuvre: Manoeuvre = Manoeuvre()
    members: list[FailingTest] = field(default_factory=list)
    may_hide: list[FailingTest] = field(default_factory=list)
    """The members that have not been seen to pass without this cause, and so may have a second one."""
    counterfactuals: tuple[Counterfactual, ...] = ()
    harm: Harm | None = None
    """What its cause does alone, before any threshold is approached."""
    has_cause: bool = False
    """False until all that it does not need has been removed."""
    is_surveyed: bool = False
    """Whether its circumstances have been varied."""
    is_polished: bool = False
    has_rival: bool = False
    """Whether another mode differs from it only in its `timing`."""
    avoidable: bool | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def example(self) -> FailingTest:
        return self.reduction.probe.failed

    @property
    def reproduced(self) -> bool:
        return self.reproduction.failures > 0

    @property
    def scene(self) -> Scene:
        return self.reduction.probe.scene(self.reduction.settings)

    @property
    def cures(self) -> set[Change]:
        return {tried.change for tried in self.counterfactuals if not tried.still_fails}

    @property
    def stresses(self) -> dict[str, list[ReducibleParameter]]:
        """The faults and the weather that it needs, by their `ReducibleParameters.stress`."""
        stresses: dict[str, list[ReducibleParameter]] = {}
        for each in self.reduction.needed(Role.FAULT, Role.WEATHER):
            is_grip = each.name.partition(".")[2] in WATER and Change.DRY_GRIP in self.cures
            name = GRIP if is_grip else self.reduction.parameters.stress(each, self.reduction.settings)
            stresses.setdefault(name, []).append(each)
        return stresses

    @property
    def scripted_weather(self) -> dict[str, float]:
        """The weather that it needs, where an event, an expression or an OpenSCENARIO file sets that."""
        if self.reduction.needed(Role.WEATHER) or not self.cures & BY_WEATHER:
            return {}
        is_by_sensors = Change.CLEAR_SENSORS in self.cures
        return {key: value for key, value in weather_of(self.scene).items() if is_by_sensors or key in WATER}

    @property
    def _scripted_stresses(self) -> set[str]:
        return {
            GRIP
            if key in WATER and Change.DRY_GRIP in self.cures
            else weather_stress(key, value, getattr(Weather, key))
            for key, value in self.scripted_weather.items()
        }

    @property
    def is_physical(self) -> bool:
        by_weather = bool(self.cures & BY_WEATHER)
        return bool(self.reduction.needed(Role.FAULT) or (by_weather and self.reduction.needed(Role.WEATHER)))

    @property
    def is_a_matter_of_timing(self) -> bool:
        """Then a speed or a distance that it needs says when the bug shows, and not which bug it is."""
        return self.is_physical or self.has_road_users

    @property
    def has_road_users(self) -> bool:
        reduction = self.reduction
        return bool(reduction.needed(Role.STORY, Role.TRAFFIC) or reduction.premise or self.example.infraction.other)

    @property
    def telling(self) -> list[ReducibleParameter]:
        """The circumstances that tell it from another bug. The stack's own parameters do, even among road users."""
        if self.is_physical:
            return []
        return [each for each in self._circumstances if each.entity == "stack" or not self.has_road_users]

    @property
    def timing(self) -> list[ReducibleParameter]:
        """The other circumstances that it needs, where no fault or weather explains it."""
        return [] if self.is_physical else [each for each in self._circumstances if each not in self.telling]

    @property
    def _circumstances(self) -> list[ReducibleParameter]:
        named, needed = self.reduction.parameters.named, self.reduction.needed()
        return [named[name] for name in self.reduction.conditions if not (named[name].places or named[name] in needed)]

    @property
    def cause(self) -> Cause:
        reduction, hit = self.reduction, self.example.infraction
        settings, story = reduction.settings, reduction.needed(Role.STORY)
        traffic = {"traffic"} if reduction.needed(Role.TRAFFIC) and not story else set()
        parts = {f"{each.name} {settings[each.name]}" if each.name.endswith(".kind") else each.name for each in story}
        if hit.other and not story:
            # An OpenSCENARIO file's actors cannot be removed.
            parts = {hit.other}
        kinds = {str(settings[each.name]) for each in story if isinstance(settings[each.name], str)}
        telling = (reduction.conditions[each.name] for each in self.telling)
        stresses = frozenset(self.stresses.keys() | self._scripted_stresses)
        return Cause(
            deed_of(self.example),
            self.example.origin.name,
            stresses,
            self.is_physical or bool(self.scripted_weather),
            frozenset(side for condition in telling for side in _sides(condition)),
            frozenset(parts | traffic),
            frozenset(kinds | traffic),
            (hit.kind, self.manoeuvre.verb) if self.manoeuvre.verb else (),
            hit.other_class if self.cures & {Change.AS_CAR, Change.AS_ADULT} else "",
            frozenset(each.name for each in self.timing),
            hit.kind != "stack_crash" and bool(reduction.needed(Role.FAULT) or stresses == {GRIP}),
        )

    def counterparts(self, failed: FailingTest) -> dict[ReducibleParameter, Value] | None:
        """Its stresses and telling circumstances in another test, each with a value that takes it away.

        None where that test lacks one of them.
        """
        if self.scripted_weather and failed.origin is not self.example.origin:
            return None
        reduction, theirs = self.reduction, failed.origin.parameters
        adverse = theirs.adversities(failed.settings, Role.FAULT, Role.WEATHER)
        present = {
            theirs.stress(each, failed.settings): each for each in adverse if each.entity not in failed.idle_faults
        }
        found: dict[ReducibleParameter, Value] = {}
        for each in reduction.needed(Role.FAULT, Role.WEATHER):
            if (match := present.get(reduction.parameters.stress(each, reduction.settings))) is None:
                return None
            found[match] = match.benign or 0
        for each in self.telling:
            if each.name not in theirs.named or (off := self.passing_value(each, failed.settings[each.name])) is None:
                return None
            found[theirs.named[each.name]] = off
        return found

    def passing_value(self, parameter: ReducibleParameter, value: Value) -> Value | None:
        """A value that has passed, if this one lies on the failing side of all such."""
        if parameter.options:
            failing = self.reduction.conditions[parameter.name].options
            return next((each for each in parameter.options if each not in failing), None) if value in failing else None
        low, high = (self.reduction.passing.get((parameter.name, is_least)) for is_least in (True, False))
        is_within = (low is None or float(value) > low) and (high is None or float(value) < high)
        return (high if low is None else low) if is_within else None


def deed_of(failed: FailingTest) -> str:
    found = failed.infraction
    return "collision" if found.is_collision else f"{found.kind} {found.name}"


def _sides(condition: Condition) -> Iterable[object]:
    sides = (("at least", condition.at_least), ("at most", condition.at_most))
    bounds = [(condition.name, side) for side, bound in sides if bound is not None]
    return bounds or [(condition.name, condition.options)]


def stated(reduction: Reduction) -> tuple[Condition, ...]:
    """Its conditions, with only the bounds that have been bisected."""
    return tuple(
        replace(
            condition,
            at_least=condition.at_least if (name, True) in reduction.bisected else None,
            at_most=condition.at_most if (name, False) in reduction.bisected else None,
            value=reduction.settings[name],
        )
        for name in reduction.parameters.named
        if (condition := reduction.conditions.get(name))
    )


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Each group is one bug. Its first finding is the most harmful of those that need least, and gives the scene."""
    causes = {finding: finding.cause for finding in findings}
    groups: list[list[Finding]] = []
    # One that needs two circumstances joins the two that need one each: they make up for each other.
    for finding in sorted(causes, key=lambda each: (len(causes[each].stresses), -len(causes[each].circumstances))):
        own = next((group for group in groups if _belongs(finding, group, causes)), None)
        if own is None:
            groups.append([finding])
        else:
            own.append(finding)
    for group in groups:
        group.sort(
            key=lambda each: (-len(causes[each].stresses), each.is_polished, harm_of(each.example.result)), reverse=True
        )
    return groups


def _belongs(finding: Finding, group: list[Finding], causes: dict[Finding, Cause]) -> bool:
    first = group[0]
    if first.has_cause and finding.has_cause:
        if any(causes[each].is_independent_of(causes[finding]) for each in group):
            return False
        peers = (each for each in group if causes[each].stresses == causes[first].stresses)
        alike = (each for each in peers if causes[each].circumstances == causes[first].circumstances)
        return any(causes[each].covers(causes[finding]) for each in alike)
    return not (first.reproduced or finding.reproduced) and first.example.kind == finding.example.kind


def leaders(findings: Sequence[Finding]) -> list[Finding]:
    """The finding that gives each mode its scene, the most harmful first."""
    firsts = (group[0] for group in by_cause(findings) if group[0].reproduced)
    return sorted(firsts, key=lambda finding: harm_of(finding.example.result), reverse=True)

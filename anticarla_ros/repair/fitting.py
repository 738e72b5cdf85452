"""Finding, by driving, the mildest and narrowest rules of a template that fix some failures."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from anticarla_ros.findings.repairs import Mean
from anticarla_ros.model import Scene
from anticarla_ros.repair.cases import LEAST_PROGRESS, MOST_CLEAR_DELAY, Case, Comparison, Standing, mean
from anticarla_ros.repair.drives import Drives
from anticarla_ros.repair.proposals import BEYOND_RULES, Proposal, Template, Term, holds_in, narrowest_level
from anticarla_ros.repair.rulebook import Rulebook
from anticarla_ros.rules.parser import quoted

_SCREENED = 2
"""A template that fixes neither of so many cases is given up."""
_MOST_TIERS = 3
_SLOWING, _SPARE = 3.0, 20.0  # m/s² and m: how far from a place a lower speed is first tried


@dataclass(frozen=True)
class Candidate:
    template: Template
    proposals: tuple[Proposal, ...]
    fixed: frozenset[Case]
    broken: int
    cost: float
    """The progress that is lost, plus the extra time."""

    @property
    def merit(self) -> tuple[int, float]:
        return len(self.fixed) - 2 * self.broken, -self.cost


@dataclass
class Checks:
    """What no rule may harm: some `passes`, and `clear` drives. Failures are `failure_share` of all scenes."""

    passes: list[Case]
    clear: list[Case]
    failure_share: float


@dataclass
class Fitter:
    """Fits to `cases`, beside the `others` that are proposed. The weather's conditions also hold in `boundary`."""

    drives: Drives
    rulebook: Rulebook
    checks: Checks
    others: tuple[Proposal, ...]
    cases: Sequence[Case]
    boundary: Sequence[Scene]
    refusals: list[str] = field(default_factory=list)
    """Why rules that helped were not taken."""

    def fit(self, template: Template) -> Candidate | None:
        cases = [case for case in self.cases if all(holds_in(word, [case.scene]) for word in template.weather)]
        strongest = len(template.action.levels) - 1
        worst = sorted(cases, key=lambda case: case.harm, reverse=True)
        screened = dict.fromkeys(worst[:1] + worst[len(worst) // 2 :][: _SCREENED - 1])
        if not cases or strongest < 0:
            return None
        trial = _Trial(self, template, cases)
        if all(trial.mildest(case, 0, strongest) is None for case in screened):
            return None
        # Where the strongest level costs too much, the failures that need it are left.
        while needs := trial.needs(strongest):
            if candidate := self._weigh(template, trial.narrowed(needs)):
                return candidate
            if not template.weather and template.near is None:
                break
            strongest = max(needs.values()) - 1
        return None

    def compare(self, proposals: Sequence[Proposal], cases: Sequence[Case]) -> list[Comparison] | None:
        """None if the rules cannot be resolved."""
        rules = self.rulebook.sources(tuple(dict.fromkeys((*self.others, *proposals))))
        if rules is None:
            self.refusals.append(f"'{proposals[0].name}' has a conflict that the policy cannot settle")
            return None
        if proposals and not any(quoted(each.name) in file.text for each in proposals for file in rules.files):
            self.refusals.append(f"'{proposals[0].name}' loses to another rule wherever it is active; see --policy")
        return self.drives.compare(rules, cases)

    def _weigh(self, template: Template, proposals: tuple[Proposal, ...]) -> Candidate | None:
        name, checks = proposals[-1].name, self.checks
        clear = self.compare(proposals, [] if template.weather else checks.clear) or []
        if (delay := max((each.extra_time or 0.0 for each in clear), default=0.0)) > MOST_CLEAR_DELAY:
            self.refusals.append(f"'{name}' helps, but makes a clear, empty drive {delay:.0%} longer")
            return None
        failures = self.compare(proposals, self.cases) or []
        touched = [case for case in checks.passes if proposals[0].fits_weather(case.scene)]
        passes = self.compare(proposals, touched) or []
        passes += [Comparison(case, case.before, Standing.PASSES) for case in checks.passes if case not in touched]
        of_failures = _value(mean(each.progress for each in failures), 1.0)
        of_passes = _value(mean(each.progress for each in passes), of_failures)
        progress = checks.failure_share * of_failures + (1 - checks.failure_share) * of_passes
        if progress < LEAST_PROGRESS:
            self.refusals.append(f"'{name}' helps, but leaves only {progress:.0%} of the progress")
            return None
        cost = 1 - progress + _value(mean(each.extra_time for each in (*failures, *passes)), 0.0)
        broken = sum(each.standing is Standing.FAILS for each in passes)
        candidate = Candidate(template, proposals, frozenset(e.case for e in failures if e.passes), broken, cost)
        if candidate.merit[0] <= 0 < broken:
            self.refusals.append(f"'{name}' helps, but breaks scenes that passed")
        return candidate if candidate.merit[0] > 0 else None


class _Trial:
    """One template. Levels are indices into its words' own."""

    def __init__(self, fitter: Fitter, template: Template, cases: Sequence[Case]) -> None:
        self._fitter, self._template = fitter, template
        self._cases = sorted(cases, key=lambda case: (-self._weather_level(case.scene), [-part for part in case.harm]))
        self._weather: list[Term] = []
        for word in template.weather:
            scenes = (*(case.scene for case in cases), *fitter.boundary)
            self._weather.append((word, word.levels[max(narrowest_level(word, scene) or 0 for scene in scenes)]))
        reach = max(case.before.speeds.max(initial=0.0) for case in cases) ** 2 / (2 * _SLOWING) + _SPARE
        distances = template.near.levels if template.near else (0,)
        self._widest = next((index for index, metres in enumerate(distances) if metres >= reach), len(distances) - 1)

    def mildest(self, case: Case, low: int, high: int) -> int | None:
        """The lowest level from `low` to `high` that fixes the case, by bisection from the highest."""
        best, level = None, high
        while low <= high:
            found = self._try(case, level)
            if found is not None and (found.passes or _is_too_strong(found)):
                best, high = level if found.passes else best, level - 1
            else:
                low = level + 1
            level = (low + high) // 2
        return best

    def needs(self, strongest: int) -> dict[Case, int]:
        """For each case that can be fixed, from the mildest weather on: the level that it and all before it need."""
        needs: dict[Case, int] = {}
        level = 0
        for case in self._cases if strongest >= 0 else ():
            if needs and (found := self._try(case, level)) and found.passes:
                needs[case] = level
            elif (higher := self.mildest(case, level + bool(needs), strongest)) is not None:
                needs[case] = level = higher
        return needs

    def narrowed(self, needs: dict[Case, int]) -> tuple[Proposal, ...]:
        """A rule for each tier of the weather, as near to its place as still fixes every case."""
        tiers, low, high = self._tiers(needs), 0, self._widest
        hardest_first = sorted(needs, key=lambda case: (needs[case], case.harm), reverse=True)
        while low < high:
            middle = (low + high + 1) // 2 - (low + 1 == high)
            proposals = [self._proposal(level, middle, threshold) for threshold, level in tiers]
            if all((found := self._fitter.compare(proposals, [case])) and found[0].passes for case in hardest_first):
                high = middle
            else:
                low = middle + 1
        return tuple(self._proposal(level, high, threshold) for threshold, level in tiers)

    def _tiers(self, needs: dict[Case, int]) -> list[tuple[int | None, int]]:
        """Each with its threshold of the first weather condition, which reaches up to a case that needs less."""
        tiers: dict[int | None, int] = {None: next(iter(needs.values()))}
        for milder, case in pairwise(needs):
            if needs[case] > needs[milder]:
                own, before = self._weather_level(case.scene), self._weather_level(milder.scene)
                threshold = max(own, before - 1)
                tiers[None if threshold >= self._weather_level(next(iter(needs)).scene) else threshold] = needs[case]
        rows = list(tiers.items())
        while len(rows) > 1:
            step, nearest = min((rows[index + 1][1] - rows[index][1], index) for index in range(len(rows) - 1))
            if step > 1 and len(rows) <= _MOST_TIERS:
                break
            rows[nearest : nearest + 2] = [(rows[nearest][0], rows[nearest + 1][1])]
        return rows

    def _try(self, case: Case, level: int) -> Comparison | None:
        found = self._fitter.compare([self._proposal(level, self._widest, None)], [case])
        return found[0] if found else None

    def _proposal(self, level: int, distance: int, threshold: int | None) -> Proposal:
        template, conditions = self._template, list(self._weather)
        if threshold is not None:
            conditions[0] = template.weather[0], template.weather[0].levels[threshold]
        if template.near:
            conditions.append((template.near, template.near.levels[distance]))
        return Proposal(tuple(conditions), (replace(template.action, levels=()), template.action.levels[level]))

    def _weather_level(self, scene: Scene) -> int:
        return (narrowest_level(self._template.weather[0], scene) or 0) if self._template.weather else 0


def _is_too_strong(found: Comparison) -> bool:
    is_too_slow = found.after.failed and found.after.result.worst_failure.kind in BEYOND_RULES
    return is_too_slow or found.standing is Standing.NOT_MET


def _value(found: Mean | None, default: float) -> float:
    return default if found is None else found.value

"""What a campaign comes to, and what its share of failed tests does and does not mean."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from anticarla_ros.campaign import ExitStatus
from anticarla_ros.findings import regression
from anticarla_ros.findings.explanation import Mode
from anticarla_ros.model import SamplerSettings, Status
from anticarla_ros.model.wording import counted
from anticarla_ros.sampling import describe_draws


@dataclass(frozen=True)
class Verdict:
    headline: str
    tone: Status
    """`ERROR` where nothing failed, but errors or the lack of tests keep that from being a pass."""


def verdict_on_regression(verdicts: Sequence[regression.Verdict]) -> Verdict:
    tone = {ExitStatus.DONE: Status.PASSED, ExitStatus.FOUND: Status.FAILED}.get(
        regression.gate(verdicts), Status.ERROR
    )
    return Verdict(f"Regression: {regression.tally(verdicts)}", tone)


def verdict_on(counts: Counter[Status], modes: Sequence[Mode]) -> Verdict:
    failed, errors = counts[Status.FAILED], counts[Status.ERROR]
    judged = counted(failed + counts[Status.PASSED], "test")
    if failed:
        found = f"{failed} of {judged} failed{_grouping(modes)}"
        benign = any(mode.no_adversity for mode in modes)
        return Verdict(f"Fails with no adversity: {found}" if benign else found, Status.FAILED)
    if not counts.total():
        return Verdict("No test has been driven", Status.ERROR)
    if errors == counts.total():
        return Verdict("No verdict: every test ended in an error", Status.ERROR)
    if errors:
        return Verdict(f"No failure in {judged}, but {counted(errors, 'error')}", Status.ERROR)
    return Verdict(f"No failure in {judged}", Status.PASSED)


def _grouping(modes: Sequence[Mode]) -> str:
    """Failures that `explain` has not examined are no mode."""
    if not (examined := sum(mode.examined for mode in modes)):
        return f", in {counted(len(modes), 'way')}" * (len(modes) > 1)
    left = sum(len(mode.tests) for mode in modes if not mode.examined)
    return f", in {counted(examined, 'mode')}" + f" and {counted(left, 'unexplained failure')}" * bool(left)


def is_adaptive(sampler: SamplerSettings) -> bool:
    """A plug-in is taken to be, unless it declares its `wording`."""
    return not describe_draws(sampler.name)


def meaning_of_share(sampler: SamplerSettings) -> str:
    if is_adaptive(sampler):
        how = "is told each result and can steer towards failures, so this share measures the search"
    else:
        how = f"{describe_draws(sampler.name)}, so this share holds only for those"
    return f"The {sampler.name} sampler {how}. It is not a real-world failure rate."

"""What a campaign comes to, and what its share of failed tests does and does not mean."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from anticarla_ros.findings.explanation import Mode
from anticarla_ros.findings.wording import counted
from anticarla_ros.model import SamplerSettings, Status
from anticarla_ros.sampling import describe_draws


@dataclass(frozen=True)
class Verdict:
    headline: str
    tone: Status
    """`ERROR` where nothing failed, but errors or the lack of tests keep that from being a pass."""


def verdict_on(counts: Counter[Status], modes: Sequence[Mode]) -> Verdict:
    failed, errors = counts[Status.FAILED], counts[Status.ERROR]
    judged = counted(failed + counts[Status.PASSED], "test")
    if failed:
        found = f"{failed} of {judged} failed, in {counted(len(modes), 'mode')}"
        benign = any(mode.no_adversity for mode in modes)
        return Verdict(f"Fails with no adversity: {found}" if benign else found, Status.FAILED)
    if not counts.total():
        return Verdict("No test has been driven", Status.ERROR)
    if errors == counts.total():
        return Verdict("No verdict: every test ended in an error", Status.ERROR)
    if errors:
        return Verdict(f"No failure in {judged}, but {counted(errors, 'error')}", Status.ERROR)
    return Verdict(f"No failure in {judged}", Status.PASSED)


def is_adaptive(sampler: SamplerSettings) -> bool:
    """A plug-in is taken to be, unless it declares its `wording`."""
    return not describe_draws(sampler.name)


def meaning_of_share(sampler: SamplerSettings) -> str:
    if is_adaptive(sampler):
        how = "is told each result and can steer towards failures, so this share measures the search"
    else:
        how = f"{describe_draws(sampler.name)}, so this share holds only for those"
    return f"The {sampler.name} sampler {how}. It is not a real-world failure rate."

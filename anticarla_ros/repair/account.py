"""A repair in words."""

import shlex
import textwrap
from collections.abc import Iterator

from anticarla_ros.findings.repairs import Effect, Repair
from anticarla_ros.model.result import GUARD_NOTICE
from anticarla_ros.model.wording import counted
from anticarla_ros.repair.cases import LEAST_FIXED, LEAST_PROGRESS, MOST_BROKEN, MOST_CLEAR_DELAY, effect_of
from anticarla_ros.repair.judging import CAMPAIGN, UNSEEN, Judgement
from anticarla_ros.repair.rulebook import PERMANENT, REPAIRS

_WIDTH = 110


def objections_to(judgement: Judgement) -> Iterator[str]:
    """The bounds that the rules miss. What was not measured is an objection too."""
    clear_delay = judgement.clear_delay
    if not judgement.is_whole:
        yield "the --budget ran out before the rules were fully judged; raise it"
    fixed = effect_of("", judgement.unseen).fixed
    broken = effect_of("", [*judgement.unseen, *judgement.sets.get(CAMPAIGN, ())]).broken
    progress = effect_of("", judgement.sets.get(UNSEEN, ())).progress
    if judgement.is_whole and not fixed.total:
        yield "no unseen scene failed without the rules, so nothing shows that they hold beyond their own scenes"
    if fixed.count < LEAST_FIXED * fixed.total:
        yield f"they fix {fixed.count} of {counted(fixed.total, 'unseen failure')}, which is under {LEAST_FIXED:.0%}"
    if broken.count > MOST_BROKEN * broken.total:
        yield f"they break {broken.count} of {broken.total} passes, which is over {MOST_BROKEN:.0%}"
    if progress and progress.value < LEAST_PROGRESS:
        yield f"they leave {progress.value:.1%} of the progress, which is under {LEAST_PROGRESS:.0%}"
    if judgement.is_whole and clear_delay is None and not any(each.case.before.failed for each in judgement.clear):
        yield "a clear, empty drive could not be timed"
    if any(not (each.passes or each.case.before.failed) for each in judgement.clear):
        yield "a clear, empty drive no longer passes"
    if clear_delay and clear_delay > MOST_CLEAR_DELAY:
        yield f"they make a clear, empty drive {clear_delay:.1%} longer, which is over {MOST_CLEAR_DELAY:.0%}"


def describe_repair(found: Repair) -> str:
    if not found.modes:
        return "No test failed, so there is nothing to repair."
    return "\n".join(_lines(found))


def _lines(found: Repair) -> Iterator[str]:
    yield f"{counted(len(found.rules), 'rule')}, from {found.extra_tests} of at most {found.budget} extra tests"
    for mode in found.modes:
        yield f"\n{mode.headline}"
        yield from (_row("rule", name) for name in mode.rules)
        if mode.fixed.count:
            how = "that rules were fitted to" if mode.rules else "with no rule of its own"
            yield _row("passes", f"{mode.fixed.count} of {counted(mode.fixed.total, 'scene')} {how}")
        yield from [_row("left", mode.why_not)] * bool(mode.why_not)
    for rule in found.rules:
        yield f"\nRule '{rule.name}', where it was active"
        yield _row("text", rule.text)
        yield from _effect(rule.effect)
    for effect in found.effects:
        yield f"\nAll rules, on {effect.name}"
        yield from _effect(effect)
    yield ""
    if found.rules:
        yield "Intervals are 95%."
    if found.clear_drive is not None:
        yield f"A clear, empty drive takes {max(found.clear_drive, 0.0):.1%} longer."
    yield from (f"Note: {note}" for note in found.notes)
    yield from [GUARD_NOTICE] * found.guard
    yield from (f"Not accepted: {objection}" for objection in found.objections)
    if found.rules:
        yield f"{'Accepted. ' * found.accepted}Z3 finds no conflict. To drive with these rules, add: {_flags(found)}"
    else:
        yield "No repair was found."


def _effect(effect: Effect) -> Iterator[str]:
    unmet = f"; {effect.not_met} more passed, but crawled or never met the hazard" * bool(effect.not_met)
    yield _row("fixed", f"{effect.fixed}{unmet}")
    yield _row("broken", str(effect.broken))
    yield _row("progress", str(effect.progress or "-"))
    yield _row("extra time", str(effect.extra_time or "-"))
    yield from [_row("errors", str(effect.errors))] * bool(effect.errors)


def _row(label: str, text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=f"  {label:<12}", subsequent_indent=" " * 14)


def _flags(found: Repair) -> str:
    flags = []
    for path in found.files:
        flags += [
            "--rules" if path.endswith(PERMANENT) else "--repairs" if path.endswith(REPAIRS) else "--vocabulary",
            path,
        ]
    return shlex.join([*flags, *["--guard"] * found.guard])

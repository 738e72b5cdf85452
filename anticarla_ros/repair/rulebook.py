"""A campaign's rules with the proposed ones: resolved, verified, and written as files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from anticarla_ros.model import InputError, Place, RuleFile, RuleSources
from anticarla_ros.repair.proposals import Proposal
from anticarla_ros.rules import load_rules, review, write_files
from anticarla_ros.signals.situation import RAIN_VARIABLES

PERMANENT, REPAIRS = "permanent.rules", "repair.rules"
_MARK = "# Written by `anticarla repair`.\n\n"
_WITHOUT_OBJECTS = RAIN_VARIABLES | {
    *("visibility", "weather.foggy", "ego_speed", "stopped", "in_lane", "fast_lane", "intersection_ahead"),
    *("intersection_distance", "traffic_light_distance", "stop_sign_distance"),
    *("max_plan_speed", "cruise_speed", "expect_speed", "motion", "stop_no_sig"),
}


class Rulebook:
    """`given` are the rules that the campaign drove with. Its own repairs are kept."""

    def __init__(self, given: RuleSources, policy: str) -> None:
        self._given, self._policy = given, policy
        self._reviewed = lru_cache(maxsize=None)(self._review)
        if objections := self._reviewed(())[1]:
            fix = "give one of them a `priority` and run the campaign again, or choose another --policy"
            raise InputError(
                Place("--policy"), f"the campaign's own rules conflict: {objections[0]}\nTo repair, {fix}."
            )

    def sources(self, proposals: Sequence[Proposal]) -> RuleSources | None:
        """None if the policy leaves a conflict."""
        sources, objections, _ = self._reviewed(tuple(proposals))
        return None if objections else sources

    def notes(self, proposals: Sequence[Proposal]) -> tuple[str, ...]:
        """What became of the permanent rules, and which rules can never fire."""
        return self._reviewed(tuple(proposals))[2]

    def _review(self, proposals: tuple[Proposal, ...]) -> tuple[RuleSources, list[str], tuple[str, ...]]:
        """No policy ranks two repairs, so between those the safer value wins first."""
        repairs = self._file(REPAIRS, proposals)
        if repairs:
            repairs = review(replace(self._given, files=repairs), "safer").rules.files
        reviewed = review(replace(self._given, files=(*self._file(PERMANENT), *repairs)), self._policy)
        return reviewed.rules, [objection.text for objection in reviewed.objections], reviewed.notes

    def _file(self, name: str, proposals: Sequence[Proposal] = ()) -> tuple[RuleFile, ...]:
        is_repair = name == REPAIRS
        texts = [file.text.replace(_MARK, "").strip() for file in self._given.files if file.repair == is_repair]
        texts += [proposal.text for proposal in proposals]
        return (RuleFile(name, _MARK + "\n\n".join(texts) + "\n", is_repair),) if texts else ()


@lru_cache(maxsize=8)
def without_objects(sources: RuleSources) -> RuleSources:
    """Only the rules for which the guard reads no actor and no light."""
    rules, files = load_rules(sources).rules, []
    for file in sources.files:
        own = [rule for rule in rules if rule.file == file.name]
        kept = [rule for rule in own if not any(map(_reads_objects, rule.variables | rule.settings))]
        text = file.text if kept == own else "\n".join(file.text[slice(*rule.span)] for rule in kept)
        files += [replace(file, text=text)] * bool(kept)
    return replace(sources, files=tuple(files))


def _reads_objects(name: str) -> bool:
    return name not in _WITHOUT_OBJECTS and not name.startswith(("road.", "wait_time.", "lamp."))


def check_out(folder: Path, given: RuleSources) -> None:
    """Makes the folder. It refuses one in which a file of the user's would be replaced."""
    write_files(folder, ())
    for name in (PERMANENT, REPAIRS, *_vocabularies(given)):
        path = folder / name
        if path.exists() and not (path.is_file() and path.read_bytes().startswith(_MARK.strip().encode())):
            raise InputError(
                Place("--out"), f"{path} was not written by `repair`, and would be lost; give another folder"
            )


def write_rules(folder: Path, sources: RuleSources) -> dict[str, str]:
    """Gives the text of each file, by its path. Rules that an earlier repair left in the folder go."""
    check_out(folder, sources)
    texts = {file.name: file.text for file in sources.files} | _vocabularies(sources)
    write_files(folder, ((name, [text]) for name, text in texts.items()))
    for name in {PERMANENT, REPAIRS} - texts.keys():
        (folder / name).unlink(missing_ok=True)
    return {str(folder / name): text for name, text in texts.items()}


def _vocabularies(sources: RuleSources) -> dict[str, str]:
    files = enumerate(sources.vocabularies, 1)
    return {f"vocabulary{'' if n == 1 else f'-{n}'}.yaml": _MARK + file.text.replace(_MARK, "") for n, file in files}

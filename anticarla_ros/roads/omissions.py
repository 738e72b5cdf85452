"""What a map's file holds and its reader leaves out or changes."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Omission:
    """One thing on a `line` of the file. `problem` is the same text for all things of one kind.

    A `minor` one changes no drive, so `anticarla check` lists it and a run does not.
    """

    line: int
    subject: str
    problem: str
    minor: bool = False

    def __str__(self) -> str:
        return f"{self.subject}: {self.problem}"


def by_problem(omissions: tuple[Omission, ...]) -> list[list[Omission]]:
    """Those of one kind together, and the minor kinds last."""
    kinds: dict[str, list[Omission]] = {}
    for omission in sorted(omissions, key=lambda each: (each.minor, each.line)):
        kinds.setdefault(omission.problem, []).append(omission)
    return list(kinds.values())

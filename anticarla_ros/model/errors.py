"""The ways in which a run goes wrong that are not a finding."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

_LISTED_WORDS = 12


@dataclass(frozen=True)
class Place:
    """Where in the user's input something stands. `file` may also be an option, such as `--tests`."""

    file: str
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        if self.line is None:
            return self.file
        return f"{self.file}:{self.line}:{self.column or 1}"


class InputError(Exception):
    """The user's input is wrong (exit status 2). The message says what is wrong, and the fix."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(place, message)
        self.place = place
        self.message = message

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class EnvironmentFailure(Exception):
    """The machine, the simulator or the set-up failed (exit status 3). The message says what to do."""


class StackCrash(Exception):
    """The stack under test was driving, and then died or hung."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else a list of them."""
    by_lower_case = {option.lower(): option for option in known}
    if nearest := get_close_matches(word.lower(), by_lower_case, n=1):
        return f"did you mean '{by_lower_case[nearest[0]]}'?"
    options = list(by_lower_case.values())
    more = ", ..." if len(options) > _LISTED_WORDS else ""
    return f"use one of {', '.join(options[:_LISTED_WORDS])}{more}" if options else "remove it"

"""Reading rule files."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from anticarla_ros.files import data_path, read_text
from anticarla_ros.model import InputError, Place, RuleFile, RuleSources
from anticarla_ros.rules.meaning import Argument, Call, read_action, read_test
from anticarla_ros.rules.rule import Rule, RuleSet
from anticarla_ros.rules.vocabulary import Vocabulary, load_vocabulary

MAX_RULES = 5000
MAX_TERMS = 200
"""Conditions and actions in one rule."""
MAX_FILE_BYTES = 2 * 10**6
_BLANKS = " \t\r\n\f\N{NO-BREAK SPACE}\N{ZERO WIDTH NO-BREAK SPACE}"
_RULE_START = re.compile(r'^[ \t]*rule\s*"', re.IGNORECASE | re.MULTILINE)
_TOKEN = re.compile(r"[\w-]{1,40}|.")
_ENDINGS = ("", "end", "then stop end")
"""What may complete a text that is cut off between two lines."""
_TOKEN_NAMES = {"Name": 'a name in straight double quotes (")', "Word": "a word", "Number": "a number"}


def read_rules(
    rule_paths: Iterable[Path], repair_paths: Iterable[Path] = (), vocabulary_paths: Iterable[Path] = ()
) -> RuleSources:
    """The text of the user's files, which loads again without their disk."""

    def read(paths: Iterable[Path], *, repair: bool = False) -> tuple[RuleFile, ...]:
        unique = dict.fromkeys(paths)
        return tuple(RuleFile(str(path), read_text(Path(path), max_bytes=MAX_FILE_BYTES), repair) for path in unique)

    return RuleSources(read(rule_paths) + read(repair_paths, repair=True), read(vocabulary_paths))


def load_rules(sources: RuleSources) -> RuleSet:
    """Raises `InputError` at the first offending token."""
    vocabulary = load_vocabulary(sources.vocabularies)
    rules: list[Rule] = []
    for file in sources.files:
        rules += _Reader(file, vocabulary).rules(first_id=len(rules) + 1)
    return RuleSet(tuple(rules), vocabulary, sources)


def quoted(name: str) -> str:
    """A rule's name as rule text has it."""
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


@cache
def _language() -> Any:
    from textx import metamodel_from_file

    return metamodel_from_file(data_path("sdl/rules.tx"), ignore_case=True, autokwd=True, ws=_BLANKS)


def _span(node: Any) -> tuple[int, int]:
    return node._tx_position, node._tx_position_end  # noqa: SLF001 (textX documents these attributes)


class _Reader:
    """Turns one file into rules."""

    def __init__(self, file: RuleFile, vocabulary: Vocabulary) -> None:
        self._file = file
        self._vocabulary = vocabulary
        self._line_starts = [0, *(newline.end() for newline in re.finditer("\n", file.text))]

    def rules(self, first_id: int) -> list[Rule]:
        from textx import TextXSyntaxError

        # Counting first spares a long parse of a file that is too big.
        self._check_count([start.start() for start in _RULE_START.finditer(self._file.text)], first_id)
        try:
            nodes = _language().model_from_str(self._file.text).rules
        except TextXSyntaxError as error:
            self._check_words_before(error.line)
            raise self._syntax_error(error) from error
        self._check_count([_span(node)[0] for node in nodes], first_id)
        return [self._rule(node, number) for number, node in enumerate(nodes, first_id)]

    def _check_count(self, starts: list[int], first_id: int) -> None:
        if excess := starts[MAX_RULES - first_id + 1 :]:
            raise InputError(self._place(excess[0]), f"more than the limit of {MAX_RULES:,} rules; split the set")

    def _check_words_before(self, line: int) -> None:
        """A wrong word comes first if it stands earlier: a misspelt `then` breaks the syntax only at `end`."""
        from textx import TextXSyntaxError

        for ending in _ENDINGS:
            try:
                nodes = _language().model_from_str(self._file.text[: self._line_starts[line - 1]] + ending).rules
            except TextXSyntaxError:
                continue
            for node in nodes:
                self._rule(node, 0)
            return

    def _syntax_error(self, error: Any) -> InputError:
        text = self._file.text
        offset = self._line_starts[error.line - 1] + error.col - 1
        names = [_TOKEN_NAMES.get(rule.rule_name) or _literal(rule) for rule in error.expected_rules]
        expected = " or ".join(dict.fromkeys(name for name in names if name)) or "a word"
        if token := _TOKEN.match(text, offset):
            return InputError(self._place(offset), f"found {token[0]!r} where the rule needs {expected}")
        if expected == "'rule'":
            return InputError(Place(self._file.name, 1), "the file holds no rule; add one, or leave the file out")
        return InputError(self._place(len(text.rstrip())), f"the file ends inside a rule, which needs {expected}")

    def _rule(self, node: Any, number: int) -> Rule:
        vocabulary = self._vocabulary
        trigger = read_test(self._call("trigger", node.trigger), vocabulary)
        conditions = tuple(read_test(self._call("condition", term), vocabulary) for term in node.conditions)
        actions = tuple(action for term in node.actions for action in read_action(self._call("then", term), vocabulary))
        if len(conditions) + len(actions) > MAX_TERMS:
            raise InputError(self._place(_span(node)[0]), f"more than the limit of {MAX_TERMS} terms; split the rule")
        until = read_test(self._call("until", node.exit), vocabulary) if node.exit else None
        name = re.sub(r'\\(["\\])', r"\1", node.name[1:-1])
        line = bisect_right(self._line_starts, _span(node)[0])
        terms, priority = (trigger, conditions, actions, until), float(node.priority or 0)
        return Rule(number, name, self._file.name, line, self._file.repair, *terms, _span(node), priority)

    def _call(self, section: str, term: Any) -> Call:
        arguments = tuple(
            Argument(*self._source(node), node.number or "", node.unit or "", node.word or "", node.negated)
            for entry in term.entries
            for node in entry.arguments
        )
        return Call(section, *self._source(term), term.negated, term.word, arguments)

    def _source(self, node: Any) -> tuple[Place, str]:
        start, end = _span(node)
        return self._place(start), self._file.text[start:end]

    def _place(self, offset: int) -> Place:
        line = bisect_right(self._line_starts, offset)
        return Place(self._file.name, line, offset - self._line_starts[line - 1] + 1)


def _literal(expected: Any) -> str:
    """A keyword or sign that the parser wanted, quoted. Empty for what is never the fix."""
    token = getattr(expected, "to_match", "").removesuffix(r"\b").replace("priority", "")
    return f"'{token}'" if token.isalpha() or token in {")", "]"} else ""

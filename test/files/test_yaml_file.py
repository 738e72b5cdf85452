from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anticarla_ros.files import Schema, parse_yaml, read_yaml
from anticarla_ros.model import InputError


class Point(Schema):
    x: float = 0.0
    y: float = 0.0


class Example(Schema):
    name: str
    side: Literal["left", "right"] = "left"
    points: tuple[Point, ...] = ()


CLEAN = "name: café\nside: right\npoints:\n    - x: 1.5\n"
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace("    ", "\t"),
        CLEAN.replace(": ", ":\t"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.rstrip(),
        CLEAN.replace("side: right", "Side: RIGHT"),
    ],
    ids=["crlf", "bom", "tabs", "tab after colon", "blank lines", "no final newline", "letter case"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    path = tmp_path / "my file.yaml"
    path.write_bytes(text.encode())
    assert read_yaml(path).check(Example) == Example(name="café", side="right", points=(Point(x=1.5),))


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("name: a\nsdie: left\n", 2, "did you mean 'side'?"),
        ("name: a\nside: rigth\n", 2, "did you mean 'right'?"),
        ("name: a\nname: b\n", 2, "given twice"),
        ("name: a\nside: left\nSide: right\n", 3, "given twice"),
        ("side: left\n", 1, "'name' is missing"),
        ("name: a\npoints:\n  - x: 1\n  - y: 1,5\n", 4, "decimal point"),
        ("name: a\npoints:\n  - {x: 1,5}\n", 3, "decimal comma"),
        ("name: a\nunchecked:\n  deep: {x: 1,5}\n", 3, "decimal comma"),
        ("name: a\npoints:\n  - x: .nan\n", 3, "finite"),
        ("My agent\nname: a\n", 2, "'#' before any title"),
        ("points:\n\t- x: 1\n  - x: 2\n", 3, "both tabs and spaces"),
        ("# only a remark\n", 1, "empty"),
        ("just words", 1, "key: value"),
        (BOMB, 6, "aliases"),
        ("a: &a [*a]\n", 1, "aliases"),
        ("[" * 5000, 1, "nested deeper"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_mistake_is_named_with_its_line(text, line, words):
    with pytest.raises(InputError) as error:
        parse_yaml(text, "file.yaml").check(Example)
    assert error.value.place.line == line
    assert words in error.value.message


@pytest.mark.parametrize(
    ("content", "words"),
    [("name: é".encode("utf-16"), "as UTF-8"), (b"#" * 5_000_000, "limit")],
    ids=["utf-16", "huge"],
)
def test_a_file_that_is_not_readable_text_is_refused(tmp_path, content, words):
    (tmp_path / "a.yaml").write_bytes(content)
    with pytest.raises(InputError, match=words):
        read_yaml(tmp_path / "a.yaml")


def test_a_missing_file_is_reported_with_its_nearest_neighbour(tmp_path):
    (tmp_path / "agent.yaml").touch()
    with pytest.raises(InputError, match=r"did you mean 'agent\.yaml'"):
        read_yaml(tmp_path / "agnet.yaml")


@given(st.lists(st.sampled_from([*":-[]{},&*!?|>#'\"\n\t ", "name", "points", "x", "1", "<<", "!!int", "2026-13-45"])))
def test_any_text_gives_a_value_or_a_message(pieces):
    try:
        outcome = parse_yaml("".join(pieces), "file.yaml").check(Example)
    except InputError as error:
        outcome = error
    assert isinstance(outcome, Example) or outcome.place.line >= 1

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anticarla_ros.model import InputError, RuleFile, RuleSources
from anticarla_ros.rules import load_rules, read_rules
from anticarla_ros.rules.parser import MAX_FILE_BYTES, MAX_RULES

RULE = 'rule "a"\ntrigger\n  always\ncondition\n  is_jam\nthen\n  follow_dist(12)\nend\n'


def parse(text):
    return load_rules(RuleSources((RuleFile("a.rules", text),))).rules


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("trigger", "tigger", 2, "needs 'trigger'"),
        ("condition", "condtion", 4, "'condition'"),
        ("then", "thn", 6, "did you mean 'then'"),
        ("then\n", "", 6, "put it under 'then'"),
        ("follow_dist", "folow_dist", 7, "did you mean 'follow_dist'"),
        ("is_jam", "is_traffic_light(purple)", 5, "one of red, yellow"),
        ("is_jam", "in(moon)", 5, "cannot take 'moon'"),
        ("is_jam", "front_vehicle_closer_than(-1)", 5, "at least 0"),
        ("is_jam", "front_vehicle_closer_than", 5, "needs a number"),
        ("always", "!always", 3, "never holds"),
        ("12", "far", 7, "give a number"),
        ("12", "1,5", 7, "decimal point"),
        ("12", "12 km/h", 7, "does not fit"),
        ("12", "12%", 7, "does not fit"),
        ("12", "(" * 5000, 7, "found '\\('"),
        ("follow_dist(12)", "!stop", 7, "one switch"),
        ("follow_dist(12)", "!allow_change_lane([left, right])", 7, "one switch"),
        ("follow_dist(12)", "follow_dist(12", 8, "found 'end'"),
        ("follow_dist(12)", "stop " * 200, 1, "limit of 200 terms"),
        ("follow_dist(12)", "stop(1)", 7, "too many"),
        ("follow_dist(12)", "change_lane(left, 1.5)", 7, "whole number"),
        ("  follow_dist(12)\n", "", 7, "found 'end'"),
        ("end\n", "", 7, "ends inside a rule"),
        ("end\n", RULE, 8, "found 'rule'"),
        ('"a"', "“a”", 1, "straight double quotes"),
        (RULE, "", 1, "no rule"),
        (RULE, "# only a remark\n", 1, "no rule"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_reported_at_its_line_with_a_fix(old, new, line, message):
    with pytest.raises(InputError, match=message) as raised:
        parse(RULE.replace(old, new))
    assert raised.value.place.line == line


def test_a_wrong_word_is_reported_before_a_later_syntax_error():
    with pytest.raises(InputError, match=r"a\.rules:5:3: unknown condition"):
        parse(RULE.replace("is_jam", "is_jamm") + "rule end")


@pytest.mark.parametrize(
    "text",
    [
        RULE.upper(),
        " ".join(RULE.split()),
        "\ufeff" + RULE.replace("\n", "\r\n").replace("  ", "\t"),
        RULE.replace("\n", " # then end\n\n"),
        RULE.replace("(12)", " ( 12.0 m )").replace("is_jam", "!is_jam(False)"),
    ],
)
def test_layout_case_and_comments_do_not_change_the_meaning(text, tmp_path):
    path = tmp_path / "my rules.txt"
    path.write_bytes(text.encode())
    (rule,), (plain,) = load_rules(read_rules([path])).rules, parse(RULE)
    assert (rule.tests, rule.effects) == (plain.tests, plain.effects)


def test_a_name_is_any_text():
    assert parse(RULE.replace('"a"', r'"é # \"end\" <b>"'))[0].name == 'é # "end" <b>'


def test_too_many_rules_and_too_large_a_file_are_refused(tmp_path):
    with pytest.raises(InputError, match="limit of 5,000 rules"):
        parse(RULE * (MAX_RULES + 1))
    (tmp_path / "big").write_text(" " * (MAX_FILE_BYTES + 1))
    with pytest.raises(InputError, match="larger than the limit"):
        read_rules([tmp_path / "big"])


SPLINTERS = [
    *RULE.split(),
    *'()[],!"#%\n\r-.',
    "until",
    "1e99",
    "5 mph",
    "in",
    "set_light",
    "wait_time",
    "horn",
    "true",
]


@settings(max_examples=400)
@given(
    st.lists(
        st.tuples(st.integers(0, len(RULE)), st.integers(0, 8), st.sampled_from(SPLINTERS) | st.text()), max_size=3
    )
)
def test_no_damage_to_a_file_ends_in_a_traceback(edits):
    text = RULE
    for start, length, splinter in edits:
        text = text[:start] + splinter + text[start + length :]
    with suppress(InputError):
        assert parse(text)[0].actions

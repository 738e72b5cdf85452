"""A small run of bench/verdicts.py."""

from collections import Counter
from importlib import import_module
from pathlib import Path


def test_collisions_of_a_crippled_pilot_are_charged_and_staged_ones_excused(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "bench")
    verdicts = import_module("verdicts")
    counts, disagreements = verdicts.audit([*(verdicts.OPEN.keys() - {"traffic"}), *verdicts.STAGED], [1])
    total = sum(counts.values(), Counter())
    assert disagreements == []
    assert total["crippled"] >= 8
    assert total["staged"] >= 5

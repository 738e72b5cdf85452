"""Keeps a page's size, and the time to write it, within bounds however long the campaign."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def thinned(items: Sequence[Item], most: int) -> list[Item]:
    """Evenly spaced, so that every stage of a search is still seen."""
    count = min(len(items), most)
    return [items[index * len(items) // count] for index in range(count)]

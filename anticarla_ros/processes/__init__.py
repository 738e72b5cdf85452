"""Starting, watching and ending processes. Nothing here uses ROS."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

GRACE = 5.0
"""Seconds between asking a process to end and killing it."""


@contextmanager
def uncollected() -> Iterator[None]:
    """For a program's imports. What they make lives for good, so no garbage collection needs to search it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()

"""The logs and the bag of each test, which the page links to."""

import os
from collections import defaultdict
from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

MOST_FILES = 6
"""Of one test's logs. The link to their folder leads to the rest."""


def links_by_test(folder: Path) -> dict[int, list[tuple[str, str]]]:
    """Each link's path within the campaign's folder, and its address from the page."""
    links: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for own in (*folder.glob("logs/*/"), *folder.glob("bags/*/")):
        if own.name.isdecimal() and own.is_dir():
            entries = sorted(path for path in own.iterdir() if path.name != "metadata.yaml")
            for path in [*islice(entries, MOST_FILES), *[own] * (len(entries) > MOST_FILES)]:
                name = os.fsencode(path.relative_to(folder)) + b"/" * path.is_dir()
                links[int(own.name)].append((name.decode(errors="replace"), quote(name)))
    return links


def bag_start(folder: Path, test: int) -> float | None:
    """The bag's time at the start of the test, in seconds. None with no bag, or one that does not say."""
    with suppress(OSError, YAMLError, LookupError, TypeError, ValueError):
        described = YAML(typ="safe").load(folder / "bags" / f"{test:04d}" / "metadata.yaml")
        return int(described["rosbag2_bagfile_information"]["custom_data"]["anticarla_test_start"]) / 1e9
    return None

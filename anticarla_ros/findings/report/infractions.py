"""Infractions by kind, and where they happened."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from anticarla_ros.campaign import Store
from anticarla_ros.findings.report import phrases
from anticarla_ros.findings.report.rows import thinned
from anticarla_ros.findings.report.streets import Atlas, route_path
from anticarla_ros.model import Infraction, Record, Route, Town
from anticarla_ros.scoring import describe_kind

MOST_MAPPED_TESTS = 500
MOST_MAPPED_TOWNS = 6


@dataclass(frozen=True)
class KindCount:
    kind: str
    at_fault: int
    not_at_fault: int

    @property
    def total(self) -> int:
        return self.at_fault + self.not_at_fault


@dataclass(frozen=True)
class InfractionMap:
    town: int
    """Its position in the atlas."""
    name: str
    routes: str
    spots: list[dict[str, Any]]


def count_kinds(judged: Sequence[Record]) -> list[KindCount]:
    """The commonest first."""
    counts = Counter((_kind(found), found.at_fault) for record in judged for found in record.result.infractions)
    kinds = dict.fromkeys(kind for kind, _ in counts)
    return sorted((KindCount(kind, counts[kind, True], counts[kind, False]) for kind in kinds), key=lambda k: -k.total)


def map_infractions(store: Store, judged: Sequence[Record], atlas: Atlas) -> list[InfractionMap]:
    """A map for each of the towns with the most."""
    spots: dict[Town, list[dict[str, Any]]] = defaultdict(list)
    routes: dict[Town, dict[Route, None]] = defaultdict(dict)
    for record in thinned([record for record in judged if record.result.infractions], MOST_MAPPED_TESTS):
        scene = store.scene(record.test)
        routes[scene.town][scene.route] = None
        spots[scene.town] += [
            {
                "test": record.test,
                "x": round(found.x, 1),
                "y": round(found.y, 1),
                "kind": _kind(found),
                "atFault": found.at_fault,
                "what": phrases.deed(found),
            }
            for found in record.result.infractions
        ]
    busiest = sorted(spots, key=lambda town: -len(spots[town]))[:MOST_MAPPED_TOWNS]
    return [
        InfractionMap(atlas.position_of(town), town.name, "".join(map(route_path, routes[town])), spots[town])
        for town in busiest
    ]


def _kind(found: Infraction) -> str:
    """In words. Each requirement counts as a kind of its own."""
    return describe_kind(found.kind) + (f" ({found.name})" if found.name else "")

"""Writes the road map's right of way into a SUMO network, in place of what netconvert guessed from the shapes."""

import itertools
from collections.abc import Sequence
from xml.etree.ElementTree import Element

import networkx as nx
import shapely

from anticarla_ros.roads import Conflict, Movement, RoadMap

from .streets import LaneId, Streets, Turn

_APART = 2.8  # m between two paths on which even trucks do not touch


def movements_along(road_map: RoadMap, turn: Turn) -> tuple[Movement, ...]:
    """One, or more where junctions follow one another with no street between them."""
    lanes = dict.fromkeys(stretch.lane.index for stretch in turn.via)
    found = {way.index: way for lane in lanes for way in road_map.movements_of(lane) if lanes.keys() >= set(way.lanes)}
    return tuple(found.values())


def ends_of(connection: Element) -> tuple[LaneId, LaneId]:
    link = connection.attrib
    return (int(link["from"]), int(link["fromLane"])), (int(link["to"]), int(link["toLane"]))


def street_connections(network: Element) -> list[Element]:
    return [element for element in network.findall("connection") if element.attrib["from"].isdecimal()]


def set_right_of_way(network: Element, road_map: RoadMap, streets: Streets) -> None:
    turns = {(turn.source, turn.target): turn for turn in streets.turns}
    by_lane = {element.attrib["via"]: element for element in street_connections(network)}
    for junction in network.findall("junction"):
        requests = junction.findall("request")
        links = [by_lane.get(name) for name in junction.get("intLanes", "").split()]
        connections = [link for link in links if link is not None]
        if len(connections) != len(requests):
            continue
        foes, yields = (_graph(requests, key) for key in ("foes", "response"))
        _correct(foes, yields, [turns[ends_of(link)] for link in connections], road_map, streets)
        # Among links that are equal, SUMO lets one go first when each waits for the next.
        minor = "m" if nx.is_directed_acyclic_graph(yields) else "="
        for index, (request, link) in enumerate(zip(requests, connections, strict=True)):
            for key, graph in (("foes", foes), ("response", yields)):
                request.set(key, "".join("01"[graph.has_edge(index, other)] for other in reversed(range(len(links)))))
            if "tl" not in link.attrib:
                link.set("state", minor if yields.out_degree(index) else "M")


def _graph(requests: Sequence[Element], key: str) -> nx.DiGraph:
    """A request has a digit for each link of its junction, the first link's at the end."""
    return nx.DiGraph(
        {
            index: [other for other, digit in enumerate(reversed(request.attrib[key])) if digit == "1"]
            for index, request in enumerate(requests)
        }
    )


def _correct(foes: nx.DiGraph, yields: nx.DiGraph, turns: Sequence[Turn], road_map: RoadMap, streets: Streets) -> None:
    movements = [movements_along(road_map, turn) for turn in turns]
    paths = [shapely.LineString(streets.points(turn)[:, :2]) for turn in turns]
    for one, other in itertools.combinations(range(len(turns)), 2):
        both = [(one, other), (other, one)]
        conflict = _conflict(movements[one], movements[other]) if turns[one].source != turns[other].source else None
        if conflict is None:
            if paths[one].distance(paths[other]) > _APART:
                foes.remove_edges_from(both)
                yields.remove_edges_from(both)
        elif conflict.reason != "lights" or not foes.has_edge(one, other):
            foes.add_edges_from(both)
            yields.remove_edges_from(both)
            # At an all-way stop the order of arrival decides, which SUMO is told car by car.
            if conflict.reason != "all_way_stop":
                yields.add_edge(*both[not conflict.gives_way])


def _conflict(own: Sequence[Movement], others: Sequence[Movement]) -> Conflict | None:
    indices = {movement.index for movement in others}
    return next((conflict for way in own for conflict in way.conflicts if conflict.other in indices), None)

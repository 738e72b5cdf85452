"""What the readers of one scene share: its frame, its map, its catalogs and the names of its entities."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from anticarla_ros.model import Place, Town, Value, suggest
from anticarla_ros.model.story import EGO, Actor
from anticarla_ros.openscenario.expressions import Scalar
from anticarla_ros.openscenario.files import Files, beside
from anticarla_ros.openscenario.nodes import Node
from anticarla_ros.openscenario.parameters import declarations_of, declared_in, with_parameters
from anticarla_ros.roads import RoadMap, load_map

MAX_CATALOG_DEPTH = 8
NEWEST = (1, 3)

_CATALOG_KINDS = ("Vehicle", "Pedestrian", "MiscObject", "Controller", "Environment", "Maneuver", "Trajectory", "Route")


@dataclass
class Context:
    """`root` is the scenario's root element, seeing its parameters."""

    files: Files
    key: str
    root: Node
    faces_along_s: bool = False
    """A position on a lane faces along s, as the standard says, and not the lane's traffic, as esmini has it."""
    clamps_s: bool = False
    """A position beyond its road is no mistake, but stands for the road's end."""
    actors: dict[str, Actor] = field(default_factory=dict)
    """By the file's names, the ego too."""
    ego: str = ""
    controllers: dict[str, Node] = field(default_factory=dict)
    variables: dict[str, Value] = field(default_factory=dict)

    @cached_property
    def version(self) -> tuple[int, int]:
        return version_of(self.root)

    @cached_property
    def is_for_carla(self) -> bool:
        """ScenarioRunner's files say so. They are left-handed, and have its meaning where that differs."""
        return self.root.child("FileHeader").element.get("description", "").startswith("CARLA:")

    @property
    def hand(self) -> float:
        """The sign of y, t and headings."""
        return -1.0 if self.is_for_carla else 1.0

    @cached_property
    def town(self) -> Town:
        network = self.root.child("RoadNetwork")
        for graph in network.all("SceneGraphFile"):
            if graph.text("filepath", ""):
                graph.warn("is left out: sensors see the roads and objects of the map")
        for unused in network.all("UsedArea"):
            unused.skip()
        network.find("TrafficSignals")  # An empty one is harmless.
        if (logic := network.find("LogicFile")) is None or not logic.text("filepath"):
            raise network.mistake('the scenario has no map; add <LogicFile filepath="MAP.xodr"/> to <RoadNetwork>')
        return self.files.town(self.key, logic.text("filepath"), logic.place)

    @property
    def road_map(self) -> RoadMap:
        return load_map(self.town)

    def actor(self, node: Node, attribute: str = "entityRef") -> str:
        """The story's name for the entity that an attribute names."""
        if (name := node.text(attribute)) not in self.actors:
            raise node.mistake(f"there is no entity '{name}'; {suggest(name, self.actors)}")
        return EGO if name == self.ego else self.actors[name].name

    def resolve(self, owner: Node, *tags: str) -> Node:
        """The owner's child of one of these kinds, be it written there or in a catalog, seeing its parameters."""
        return self.entry(owner.child(*tags, "CatalogReference"), *tags)

    def entry(self, node: Node, *tags: str) -> Node:
        if node.tag != "CatalogReference":
            return with_parameters(node)
        if node.catalog_depth == MAX_CATALOG_DEPTH:
            raise node.mistake(f"catalog entries refer to each other past the limit of {MAX_CATALOG_DEPTH}; end that")
        catalog, name = self._catalog(node), node.text("entryName")
        entries = {element.get("name", "").strip(): element for element in reversed(catalog.element)}
        if name not in entries:
            raise node.mistake(f"{catalog.file} has no entry '{name}'; {suggest(name, entries)}")
        entry = Node(entries[name], catalog.file, self.root.parameters, node.reading, node.catalog_depth + 1)
        if entry.tag not in tags:
            raise node.mistake(f"'{name}' is a <{entry.tag}>, but here it must be a <{tags[0]}>; name another entry")
        declarations, given = declarations_of(entry), dict[str, Scalar]()
        for assignments in node.all("ParameterAssignments"):
            for assignment in assignments.all("ParameterAssignment"):
                given[declared_in(declarations, assignment, "parameterRef")] = assignment.get("value", _as_it_is)
        if entry.tag != "Controller":
            return with_parameters(entry, given)
        # Its parameters are for another program, and files give them any type.
        for declaration in declarations.values():
            declaration.skip()
        return entry

    @cached_property
    def catalogs(self) -> dict[str, Node]:
        """By their own names and, where no catalog has that name, by those of their files."""
        by_name: dict[str, Node] = {}
        by_file: dict[str, Node] = {}
        for folder, named_at in self._catalog_folders():
            for key in self.files.in_folder(folder, named_at):
                if catalog := self.files.catalog(key, named_at):
                    by_name.setdefault(catalog.element.get("name", "").strip(), catalog)
                    by_file.setdefault(PurePosixPath(key).stem, catalog)
        return by_file | by_name

    def _catalog_folders(self) -> Iterator[tuple[str, Place]]:
        for locations in self.root.all("CatalogLocations"):
            for location in locations.all(*(f"{kind}Catalog" for kind in _CATALOG_KINDS)):
                directory = location.child("Directory")
                yield beside(self.key, directory.text("path") or "."), directory.place

    def _catalog(self, reference: Node) -> Node:
        if (name := reference.text("catalogName")) not in self.catalogs:
            fix = suggest(name, self.catalogs) if self.catalogs else "check the folders in <CatalogLocations>"
            for folder, named_at in self._catalog_folders():
                if not self.files.in_folder(folder, named_at):
                    shown = self.files.shown(folder)
                    fix = f"no catalog file is in '{shown}', so check the path in line {named_at.line}"
            raise reference.mistake(f"there is no catalog '{name}'; {fix}")
        return self.catalogs[name]


def version_of(root: Node) -> tuple[int, int]:
    header = root.child("FileHeader")
    header.skip()
    version = header.whole("revMajor"), header.whole("revMinor")
    if not (1, 0) <= version <= NEWEST:
        raise header.mistake(f"this is OpenSCENARIO {version[0]}.{version[1]}; convert it to a version from 1.0 to 1.3")
    return version


def _as_it_is(value: Scalar) -> Scalar:
    return value

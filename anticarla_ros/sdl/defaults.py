"""The values of the properties that a scene leaves out."""

from anticarla_ros.faults import BUILTIN_TARGETS, FAULT_KINDS
from anticarla_ros.model import Value, Values
from anticarla_ros.sdl.properties import properties_of_kind
from anticarla_ros.sdl.specification import Specification
from anticarla_ros.sdl.tracks import LENGTH, ROUTES, Tracks


def defaults_for(settings: Values, specification: Specification, tracks: Tracks) -> dict[str, Value]:
    """The table's defaults, and those that follow from these settings' routes file and kinds."""
    defaults = {name: prop.default for name, prop in specification.properties.items() if prop.default is not None}
    if ROUTES in settings:
        del defaults[LENGTH]
    for entity, kind in specification.entities.items():
        implied = _of_kind(kind, str(settings.get(f"{entity}.kind")))
        defaults |= {f"{entity}.{key}": value for key, value in implied.items()}
    return defaults | tracks.defaults(settings)


def constants_of(specification: Specification, tracks: Tracks) -> dict[str, Value]:
    """Each property that has the same value in every scene, be it stated or left out. Computed ones are not here."""
    stated = specification.stated
    kinds = [name for name in stated if name.endswith(".kind") and specification.kind_of(name) in {"hazard", "fault"}]
    first = {name: statement.values[0] for name, statement in stated.items()}
    variations = [*tracks.combinations(), *({name: kind} for name in kinds for kind in stated[name].values)]
    shared = set(defaults_for(first, specification, tracks).items())
    for variation in variations:
        shared &= defaults_for(first | variation, specification, tracks).items()
    left_out = {name: value for name, value in shared if name not in stated}
    if specification.story:
        left_out = {name: value for name, value in left_out.items() if not name.startswith("weather.")}
    fixed = {name: first[name] for name, each in stated.items() if not each.sampled and each.expression is None}
    return {**specification.implied, **left_out, **fixed}


def implied_sensor(fault_kind: str) -> str | None:
    """The object list, for a kind that can act on nothing else."""
    targets = list(FAULT_KINDS.get(fault_kind, ()))
    return targets[0] if len(targets) == 1 and targets[0] in BUILTIN_TARGETS else None


def _of_kind(entity: str, kind: str) -> Values:
    defaults = {key: prop.default for key, prop in properties_of_kind(entity, kind).items() if prop.default is not None}
    sensor = implied_sensor(kind) if entity == "fault" else None
    return defaults | ({"sensor": sensor} if sensor else {})

"""Whether each fault has something to act on."""

from collections.abc import Sequence
from itertools import product

from anticarla_ros.faults import check_target
from anticarla_ros.model import InputError, Sensor
from anticarla_ros.sdl.defaults import implied_sensor
from anticarla_ros.sdl.feasibility import Feasibility
from anticarla_ros.sdl.properties import NO_KIND, SENSOR_JOINER, needs_sensor
from anticarla_ros.sdl.specification import Specification


def check_sensor_lines(specification: Specification) -> None:
    """Refuses a `sensor` that is missing, or that none of the fault's kinds would use."""
    for fault in specification.names_of("fault"):
        kinds = [str(kind) for kind in specification.values_of(f"{fault}.kind") if kind != NO_KIND]
        place = specification.place_of(f"{fault}.sensor", f"{fault}.kind")
        if f"{fault}.sensor" not in specification.stated:
            if lacking := [kind for kind in kinds if needs_sensor(kind) and not implied_sensor(kind)]:
                raise InputError(place, f"'{lacking[0]}' acts on a sensor; add `sensor:` with an id of the agent file")
        elif kinds and not any(map(needs_sensor, kinds)):
            raise InputError(place, f"'{kinds[0]}' acts on the actuators, not on a sensor; remove this line")


def check_targets(specification: Specification, feasibility: Feasibility, sensors: Sequence[Sensor]) -> None:
    """Refuses each pair of a kind and a sensor that does not fit, unless the `require` lines rule it out."""
    for fault in specification.names_of("fault"):
        names = (f"{fault}.kind", f"{fault}.sensor")
        for kind, listed in product(*(specification.values_of(name) for name in names)):
            ids = str(listed).split(SENSOR_JOINER) if needs_sensor(str(kind)) else []
            problem = next(filter(None, (check_target(str(kind), sensor_id, sensors) for sensor_id in ids)), None)
            if problem and feasibility.can_have(dict(zip(names, (kind, listed), strict=True))):
                raise InputError(specification.place_of(f"{fault}.sensor"), problem)

"""The child process that surveys a map: OpenDRIVE comes in, and a pickled `Survey` or `MapError` goes to a file."""

import pickle
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

import carla
import numpy as np

from anticarla_ros.roads.cache import written_atomically
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.ground import Ground
from anticarla_ros.roads.lane_tracing import from_carla, trace_lanes
from anticarla_ros.roads.lanes import Floats
from anticarla_ros.roads.opendrive import read_outline
from anticarla_ros.roads.scenery import place_scenery
from anticarla_ros.roads.signal_tracing import trace_signals
from anticarla_ros.roads.survey import Survey

_MIN_DRIVABLE_LENGTH = 1.0  # m


def survey_map(opendrive: str) -> Survey:
    """Surveys OpenDRIVE text."""
    outline = read_outline(opendrive)
    carla_map = carla.Map("survey", opendrive)
    lanes, markings = trace_lanes(carla_map, outline.sections)
    if not any(lane.kind == "driving" and lane.length > _MIN_DRIVABLE_LENGTH for lane in lanes):
        raise MapError('the map has no driving lanes; give a road a lane of type="driving"')
    ground = Ground(lanes)
    lights, stop_signs = trace_signals(carla_map, lanes, outline, ground)
    scenery = place_scenery(lanes, lights + stop_signs, ground, seed=zlib.crc32(opendrive.encode()))
    return Survey(lanes, markings, lights, stop_signs, tuple(_crosswalks(carla_map)), scenery)


def _crosswalks(carla_map: carla.Map) -> Iterator[Floats]:
    """CARLA lists all corners in one row, and closes each polygon by repeating its first corner."""
    corners: list[tuple[float, float, float]] = []
    for corner in map(from_carla, carla_map.get_crosswalks()):
        if len(corners) >= 3 and corner == corners[0]:
            yield np.array(corners)
            corners = []
        else:
            corners.append(corner)


def main() -> None:
    verdict: Survey | MapError
    try:
        verdict = survey_map(sys.stdin.buffer.read().decode())
    except MapError as error:
        verdict = error
    except (RuntimeError, ValueError, IndexError) as error:  # What CARLA's C++ exceptions become.
        verdict = MapError(f"CARLA cannot read the map ({error}); check its geometry, lanes and links")
    with written_atomically(Path(sys.argv[1])) as scratch:
        scratch.write_bytes(pickle.dumps(verdict))


if __name__ == "__main__":
    main()

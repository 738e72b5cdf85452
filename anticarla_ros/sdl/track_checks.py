"""Whether each town and route of a scenario exists, and has room for the ego and the hazards."""

from collections.abc import Iterator
from itertools import islice, product

from anticarla_ros import roads
from anticarla_ros.model import Constant, Expression, InputError, Operation, Operator, Value, Values, Variable
from anticarla_ros.sdl.defaults import defaults_for
from anticarla_ros.sdl.feasibility import Feasibility
from anticarla_ros.sdl.properties import NO_KIND
from anticarla_ros.sdl.specification import Specification
from anticarla_ros.sdl.tracks import CONTENT, LENGTH, ROUTE, ROUTES, Tracks

_START = "ego.start_offset"
_MAX_CONTENTS = 500  # combinations that are checked before a run


def check_tracks(specification: Specification, tracks: Tracks, feasibility: Feasibility) -> None:
    """Resolves, at its greatest length, each track that the `require` lines allow."""
    stated = specification.stated
    given = {ROUTE: stated[ROUTE].values[0]} if ROUTE in stated else {}
    given |= {LENGTH: stated[LENGTH].bounds[1]} if LENGTH in stated else {}
    longest = 0.0
    for track in filter(feasibility.can_have, _variants(specification, tracks)):
        settings = defaults_for(track, specification, tracks) | given | track
        _, route = tracks.resolve(settings)
        length = roads.Course(route).length if ROUTES in settings else float(settings[LENGTH])
        longest = max(longest, length)
        if _START in stated:
            _check_start(specification, feasibility, track, length)
    for hazard in specification.names_of("hazard"):
        _check_hazard(specification, hazard, longest)


def _variants(specification: Specification, tracks: Tracks) -> Iterator[dict[str, Value]]:
    """Each track with each combination of what its route is to contain. Of a range of metres, the two ends."""
    options = {
        name: statement.bounds if specification.properties[name].unit else statement.values
        for name, statement in specification.stated.items()
        if name in CONTENT
    }
    for track in tracks.combinations():
        for values in islice(product(*map(dict.fromkeys, options.values())), _MAX_CONTENTS):
            yield track | dict(zip(options, values, strict=True))


def _check_start(specification: Specification, feasibility: Feasibility, track: Values, length: float) -> None:
    ends: dict[str, Expression] = {f"the route, which is {length:.0f} m long": Constant(length)}
    if LENGTH in specification.stated:
        ends[f"a route of the shortest {LENGTH}"] = Variable(LENGTH)
    for description, end in ends.items():
        if feasibility.can_have(track, Operation(Operator.AT_LEAST, (Variable(_START), end))):
            message = f"the ego can start at or past the end of {description}; lower {_START}, or lengthen the route"
            raise InputError(specification.place_of(_START), message)


def _check_hazard(specification: Specification, hazard: str, longest: float) -> None:
    """One that fits some scenes only is for each test to report."""
    at, kind = f"{hazard}.at", f"{hazard}.kind"
    nearest = min(map(float, specification.values_of(at)))
    if nearest > longest > 0 and set(specification.values_of(kind)) != {NO_KIND}:
        problem = f"hazard {hazard} is at {nearest:g} m or more, past the end of the route ({longest:.0f} m)"
        raise InputError(specification.place_of(at, kind), f"{problem}; set a lower `at`, or lengthen the route")

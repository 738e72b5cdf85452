"""The towns and routes that a scenario's `track` can resolve to."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any

from anticarla_ros import roads
from anticarla_ros.model import InputError, Place, Route, Town, Value, Values, suggest
from anticarla_ros.sdl.attachments import Attachments
from anticarla_ros.sdl.mirror import mirrored
from anticarla_ros.sdl.properties import ENTITIES
from anticarla_ros.sdl.specification import Specification

TOWN, ROUTES, ROUTE, LENGTH = "track.town", "track.routes", "track.route", "track.length"
CONTENT = tuple(f"track.{name}" for name in roads.ROUTE_CONTENT)

_NO_CONTENT = roads.RouteContent()
_CACHED_ROUTES = 256


class Tracks:
    """Reads each map and routes file once, and keeps the routes that it has resolved."""

    def __init__(self, specification: Specification, attachments: Attachments) -> None:
        self._specification = specification
        self._attachments = attachments
        self._plans = lru_cache(maxsize=None)(self._read_plans)
        self._town = lru_cache(maxsize=None)(self._find_town)
        self._route = lru_cache(_CACHED_ROUTES)(self._make_route)

    def defaults(self, settings: Values) -> dict[str, Value]:
        """What the routes file, if there is one, supplies: its first route, and the route's town and weather."""
        if ROUTES not in settings:
            return {}
        name, plan = self._plan(settings)
        weather = {f"weather.{field}": value for field, value in plan.weather.items()}
        return {ROUTE: int(name) if name.isdecimal() and str(int(name)) == name else name, TOWN: plan.town, **weather}

    def resolve(self, settings: Values) -> tuple[Town, Route]:
        """`settings` has its defaults filled in, and no length where a route from a file is to stay whole."""
        town = self._town(str(settings[TOWN]))
        settings = mirrored(settings, self._specification, town)
        asked: dict[str, Any] = {name.partition(".")[2]: settings[name] for name in CONTENT if name in settings}
        if ROUTES not in settings:
            return town, self._route(town, None, settings[ROUTE], float(settings[LENGTH]), roads.RouteContent(**asked))
        if asked:
            name = f"track.{next(iter(asked))}"
            message = f"{name} asks for a generated route, but this track takes its route from `routes`; remove one"
            raise InputError(self._specification.place_of(name), message)
        route = self._route(town, str(settings[ROUTES]), self._plan(settings)[0], None)
        return town, _cut(route, float(settings[LENGTH])) if LENGTH in settings else route

    def combinations(self) -> Iterator[dict[str, Value]]:
        """The routes files, towns and route ids that the file states, in each combination.

        Generated routes are left out: whether one exists depends on the town and the length, not on its number.
        """
        stated = self._specification.stated
        options = {name: stated[name].values for name in (ROUTES, TOWN) if name in stated}
        if ROUTES in stated and ROUTE in stated:
            # Of more ids than its files have routes, one is sure to be missing.
            known = sum(len(self._plans(str(file))) for file in options[ROUTES])
            options[ROUTE] = stated[ROUTE].values[: known + 1]
        return (dict(zip(options, values, strict=True)) for values in product(*options.values()))

    def routes_text(self, reference: str) -> str:
        return self._attachments.routes(reference, self._specification.place_of(ROUTES))

    def _plan(self, settings: Values) -> tuple[str, roads.RoutePlan]:
        plans = self._plans(str(settings[ROUTES]))
        wanted = settings.get(ROUTE, next(iter(plans)))
        name = wanted if isinstance(wanted, str) else str(int(wanted))
        if name not in plans:
            padded = [known for known in plans if known.lstrip("0") == name]
            fix = f'write "{padded[0]}", in quotes' if padded else suggest(name, plans)
            message = f"{settings[ROUTES]} has no route with the id '{name}'; {fix}"
            raise InputError(self._specification.place_of(ROUTE), message)
        return name, plans[name]

    def _read_plans(self, reference: str) -> dict[str, roads.RoutePlan]:
        try:
            return {name: _checked(plan) for name, plan in roads.read_routes(self.routes_text(reference)).items()}
        except roads.MapError as error:
            raise self._inside(self._attachments.shown(reference), error.line, error, ROUTES) from error

    def _find_town(self, reference: str) -> Town:
        named_at = self._specification.place_of(TOWN, ROUTES)
        try:
            return self._attachments.town(reference, named_at)
        except roads.MapError as error:
            if error.file is None:
                raise InputError(named_at, str(error)) from error
            raise self._inside(error.file, error.line, error, TOWN, ROUTES) from error

    def _make_route(
        self,
        town: Town,
        file: str | None,
        route: Value,
        length: float | None,
        content: roads.RouteContent = _NO_CONTENT,
    ) -> Route:
        if file is not None:
            plan = self._plans(file)[str(route)]
            try:
                return roads.plan_route(roads.load_map(town), plan.points, str(route))
            except roads.MapError as error:
                raise self._inside(self._attachments.shown(file), plan.line, error, ROUTE, ROUTES) from error
        if isinstance(route, str) or length is None:
            message = f"a generated route has a number, not '{route}'; for a route from a file, add `routes: \"FILE\"`"
            raise InputError(self._specification.place_of(ROUTE), message)
        try:
            return roads.find_route(roads.load_map(town), content, int(route), length)
        except roads.MapError as error:
            asked = [f"track.{name}" for name in content.stated if name != "at"]
            raise InputError(self._specification.place_of(*asked, LENGTH, TOWN, ROUTE), str(error)) from error

    def _inside(self, file: str, line: int | None, error: roads.MapError, *names: str) -> InputError:
        """A mistake in a file that the scene names."""
        return InputError(Place(file, line or 1), f"{error} (named at {self._specification.place_of(*names)})")


def _checked(plan: roads.RoutePlan) -> roads.RoutePlan:
    """With weather that a scene could state. The Leaderboard's files give the sun a bearing of -1."""
    weather = {field: value % 360 if field == "sun_azimuth_angle" else value for field, value in plan.weather.items()}
    for field, value in weather.items():
        if not (known := ENTITIES["weather"][field]).low <= value <= known.high:
            raise roads.MapError(
                f"this route's {field} of {value:g} is out of range; use {known.range_text}", plan.line
            )
    return replace(plan, weather=weather)


def _cut(route: Route, length: float) -> Route:
    kept = int(roads.Course(route).s.searchsorted(length)) + 1
    return replace(route, waypoints=route.waypoints[:kept])

"""The ways in which `planted_bugs.py` damages a stage of the pilot's `Driver`."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from anticarla_ros.model import RATE, ActorKind, LightState
from anticarla_ros.model.actors import class_of


class View:
    """The object list, and what the bugs ask about it. `place` is x + yj in the ego's frame."""

    def __init__(self, objects, moment):
        ego, self.weather, self.time = moment.ego, moment.weather, moment.time
        self.objects, self.ego, self._classes = objects.copy(), ego, moment.classes
        self.forwards = np.exp(1j * ego.yaw)
        self.place = (objects["x"] - ego.x + 1j * (objects["y"] - ego.y)) / self.forwards
        self.velocity = (objects["vx"] + 1j * objects["vy"]) / self.forwards
        self.range, self.speed = abs(self.place), abs(self.velocity)
        self.bearing = np.degrees(np.angle(self.place))
        self.is_vehicle = objects["kind"] == ActorKind.VEHICLE
        self.is_person = objects["kind"] == ActorKind.PEDESTRIAN
        self.is_night = self.weather.sun_altitude_angle < -5

    def __getitem__(self, field):
        return self.objects[field]

    def are(self, *classes):
        rows = zip(self["id"].tolist(), self["kind"].tolist(), strict=True)
        return np.array([class_of(self._classes, *row) in classes for row in rows], bool)

    def having(self, **fields):
        for field, values in fields.items():
            self.objects[field] = values
        return self.objects

    @property
    def is_reversing(self):
        return self["vx"] * np.cos(self["yaw"]) + self["vy"] * np.sin(self["yaw"]) < -0.1

    @property
    def visibility(self):
        return 10 / max(self.weather.fog_density / 100, self.weather.dust_storm / 100, 0.01) ** 4


def wrap(owner, name, wrapper):
    """Replaces a method of one object. `wrapper` gets the method first."""
    method = getattr(owner, name)
    setattr(owner, name, lambda *arguments: wrapper(method, *arguments))


class ListChange(NamedTuple):
    """A bug in the object list. `make` gives a new function for each test, from a `View` to the changed list."""

    make: Callable

    def __call__(self, driver):
        change = self.make()
        wrap(driver.perception, "obstacles", lambda own: change(View(own(), driver.stack.moment)))

    def is_idle(self, moments):
        """Whether it changes no list of a recorded drive. The drive with this bug is then the same."""
        change = self.make()
        return all(np.array_equal(change(View(it.objects, it)), it.objects) for it in moments)


def sees(change):
    return ListChange(lambda: change)


def blind(to):
    return sees(lambda view: view.objects[~to(view)])


def stale(seconds):
    lists = deque(maxlen=round(seconds * 10) + 1)
    return lambda view: lists.append(view.objects) or lists[0]


def lagging_velocities(seconds):
    known = {}

    def change(view):
        for actor, velocity in zip(view["id"].tolist(), view["vx"] + 1j * view["vy"], strict=True):
            known[actor] = known.get(actor, velocity) + (velocity - known.get(actor, velocity)) * 0.1 / seconds
        velocities = np.array([known[actor] for actor in view["id"].tolist()], complex)
        return view.having(vx=velocities.real, vy=velocities.imag)

    return change


def dropped_by_age(is_counted, is_dropped):
    """Drops objects by how long `is_counted` has held for each without a break."""
    since = {}

    def change(view):
        ids, counted = view["id"].tolist(), is_counted(view)
        ages = np.array([view.time - since.get(actor, view.time) for actor in ids])
        since.update(zip(ids, view.time - ages * counted, strict=True))
        return view.objects[~(counted & is_dropped(ages))]

    return change


def ghost_beside_large_vehicles(view):
    """An echo of each large vehicle that is about to be passed appears in the ego's lane."""
    is_echoed = (view["height"] > 3) & (abs(view.place.imag) > 2.5) & (view.range < 35) & (view.place.real > 8)
    ghosts, where = view.objects[is_echoed], view.place.real[is_echoed] * view.forwards
    ghosts["id"] += 50_000
    ghosts["x"], ghosts["y"], ghosts["vx"], ghosts["vy"] = view.ego.x + where.real, view.ego.y + where.imag, 0, 0
    return np.concatenate([view.objects, ghosts])


def shifted(view, by):
    return view.having(x=view["x"] + (by * view.forwards).real, y=view["y"] + (by * view.forwards).imag)


def predicts(change):
    return lambda driver: wrap(driver.predictor, "predict", lambda own, belief: [*map(change, own(belief))])


def reads_lights(change):
    return lambda driver: wrap(driver.perception, "light", lambda own, signal: change(own(signal), driver.stack.moment))


def gives_up_on_red(driver):
    reads_lights(lambda light, now: LightState.GREEN if now.time > 10 else light)(driver)


def latches_red(driver):
    seen = set()
    reads_lights(lambda light, _: seen.add(light) or (LightState.RED if LightState.RED in seen else light))(driver)


def stops_at_lines(change):
    return lambda driver: wrap(driver.signals, "limits", lambda own, *seen: (change(it, seen[0]) for it in own(*seen)))


def styled(**changes):
    return lambda driver: setattr(driver, "style", replace(driver.style, **changes))


def passes_without(is_overlooked):
    def plant(driver):
        for name in ("update", "limits"):
            wrap(
                driver.planner.passing,
                name,
                lambda own, users, belief, *rest: own(
                    [u for u in users if not is_overlooked(u, belief)], belief, *rest
                ),
            )

    return plant


def plans_with(change):
    """Changes each road user for the planner, given the belief."""
    return lambda driver: wrap(
        driver.planner, "plan", lambda own, belief, users, *rest: own(belief, [change(u, belief) for u in users], *rest)
    )


def steps_out(user):
    """A pedestrian near the road walks towards it."""
    is_near = user.kind == ActorKind.PEDESTRIAN and abs(user.offset) < 4
    return user._replace(lateral_speed=-np.copysign(1.4, user.offset)) if is_near else user


def confirmed_after(seconds):
    """An object counts once it has been in the list for that long without a break. Those at the start count."""
    since = {}

    def change(view):
        known = {actor: since.get(actor, view.time or -seconds) for actor in view["id"].tolist()}
        since.clear()
        since.update(known)
        return view.objects[view.time - np.array([*known.values()]) >= seconds]

    return change


def is_beside_a_vehicle(view):
    return view.is_person & is_near(view, view.is_vehicle, 7)


def renewed_every(seconds):
    lists = {}
    return lambda view: lists.setdefault(view.time // seconds, view.objects)


def late_lights(seconds):
    def plant(driver):
        seen = deque(maxlen=round(seconds * 10) + 1)
        reads_lights(lambda light, _: seen.append(light) or seen[0])(driver)

    return plant


def tailgates(user, belief):
    is_leader = user.s > belief.progress and user.speed > 2
    return user._replace(s=user.s + 1.4 * user.speed) if is_leader else user


def brakes_late(deceleration):
    """It does not react to anything that it could still stop for at this deceleration."""
    noticed = set()

    def change(view):
        room = view.place.real - view["length"] / 2 - 4
        noticed.update(view["id"][room < view.ego.speed**2 / (2 * deceleration)].tolist())
        return view.objects[np.isin(view["id"], list(noticed))]

    return change


def ignores_bends(driver):
    driver.planner._bend_speeds[:] = 100.0  # noqa: SLF001


def never_drives_off(driver):
    state = set()

    def plan(own, belief, *rest):
        state.update({"moved"} if belief.ego.speed > 2 else {"stood"} if state and belief.ego.speed < 0.1 else ())
        planned = own(belief, *rest)
        return replace(planned, acceleration=-3.0) if "stood" in state else planned

    wrap(driver.planner, "plan", plan)


def looks_too_far_ahead(driver):
    wrap(driver.controller, "_wheel_angle", lambda own, plan, progress, ego: own(plan, progress + 8, ego))


def commands(change):
    return lambda driver: wrap(driver.controller, "follow", lambda own, *arguments: change(own(*arguments)))


def delayed(seconds, *fields):
    def plant(driver):
        sent = deque(maxlen=round(seconds * RATE) + 1)
        commands(lambda now: sent.append(now) or replace(now, **{f: getattr(sent[0], f) for f in fields}))(driver)

    return plant


def is_crossing(view):
    return view.is_vehicle & (abs(view.velocity.imag) > np.maximum(abs(view.velocity.real), 1))


def is_near(view, others, metres):
    """Whether each object is so near to another one of those."""
    apart = abs(view.place[:, None] - view.place[others])
    return ((apart > 0) & (apart < metres)).any(axis=1)


def blind_when(holds):
    return sees(lambda view: view.objects[:0] if holds(view) else view.objects)


def lights_unread_when(holds):
    return reads_lights(lambda light, now: LightState.UNKNOWN if holds(View(now.objects, now)) else light)


def reads_only_the_first_light(driver):
    seen = set()

    def light(own, signal):
        seen.add(id(signal))
        return own(signal) if len(seen) == 1 else LightState.UNKNOWN

    wrap(driver.perception, "light", light)


def has_moving_leader(view):
    return (
        view.is_vehicle & (abs(view.place - 20) < 20) & (abs(view.place.imag) < 1.5) & (view.velocity.real > 3)
    ).any()


def blind_after_a_stop(to):
    def make():
        state = set()

        def change(view):
            state.update({"moved"} if view.ego.speed > 2 else {"stood"} if state and view.ego.speed < 0.2 else ())
            return view.objects[~to(view)] if "stood" in state else view.objects

        return change

    return ListChange(make)


def blind_beyond(metres):
    """Once the ego is so far from its start."""

    def make():
        start = {}

        def change(view):
            here = complex(view.ego.x, view.ego.y)
            return view.objects[:0] if abs(here - start.setdefault("place", here)) > metres else view.objects

        return change

    return ListChange(make)

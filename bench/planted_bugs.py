"""The ground-truth pilot with one planted bug, for benchmarks. Nothing in the product imports this.

    from planted_bugs import BUGS, Garage

    result = Garage().drive(scene, "ignores_yellow")

A bug is a function that damages one stage of a new `Driver`.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import RATE, ActorClass, ActorKind, BuiltinStack, Job, LightState, Setup, Weather
from anticarla_ros.model.actors import class_of
from anticarla_ros.pilot import Pilot
from anticarla_ros.pilot.limit import Limit
from anticarla_ros.stacks.passive import Passive

PASSIVE, ON_SENSORS = "passive", "sensors"


class Bug(NamedTuple):
    stage: str
    what: str
    plant: Callable


class PlantedPilot(Pilot):
    """With no `bug` it is the sound pilot. `weather` is the scene's, for the bugs that depend on it."""

    def __init__(self, agent, bug=""):
        super().__init__(replace(agent, stack=BuiltinStack("ground_truth")))
        self.bug, self.weather = bug, Weather()

    def driver(self, mission):
        driver = super().driver(mission)
        driver.stack = self
        if self.bug:
            BUGS[self.bug].plant(driver)
        return driver

    def act(self, observation, truth):
        self.observation, self.ego, self.weather = observation, truth.ego, truth.weather or self.weather
        return super().act(observation, truth)


class Garage:
    """Drives scenes in process: with a bug, with none, with the `PASSIVE` ego, or with the pilot `ON_SENSORS`."""

    def __init__(self):
        agent = load_agent(default_agent_file())
        self._pilot = PlantedPilot(agent)
        self._piloted = LocalRunner(Setup(agent), self._pilot)
        self._others = {
            PASSIVE: LocalRunner(Setup(agent), Passive(replace(agent, sensors=()))),
            ON_SENSORS: LocalRunner(Setup(agent)),
        }

    def drive(self, scene, bug=""):
        return self.outcome(scene, bug).result

    def outcome(self, scene, bug=""):
        self._pilot.bug, self._pilot.weather = bug, scene.weather
        return self._others.get(bug, self._piloted).run(Job(1, scene))


class _View:
    """The object list, and what the bugs ask about it. `place` is x + yj in the ego's frame."""

    def __init__(self, objects, stack):
        ego, self.weather, self.time = stack.ego, stack.weather, stack.observation.step / RATE
        self.objects, self.ego, self._classes = objects.copy(), ego, stack.observation.classes
        self.forwards = np.exp(1j * ego.yaw)
        self.place = (objects["x"] - ego.x + 1j * (objects["y"] - ego.y)) / self.forwards
        self.velocity = (objects["vx"] + 1j * objects["vy"]) / self.forwards
        self.range, self.speed = abs(self.place), abs(self.velocity)
        self.bearing = np.degrees(np.angle(self.place))
        self.is_vehicle = objects["kind"] == ActorKind.VEHICLE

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


def _wrap(owner, name, wrapper):
    """Replaces a method of one object. `wrapper` gets the method first."""
    method = getattr(owner, name)
    setattr(owner, name, lambda *arguments: wrapper(method, *arguments))


def _sees(change):
    return lambda driver: _wrap(driver.perception, "obstacles", lambda own: change(_View(own(), driver.stack)))


def _blind(to):
    return _sees(lambda view: view.objects[~to(view)])


def _with_memory(make):
    """For a bug that keeps state: `make` gives a new change of the object list for each test."""
    return lambda driver: _sees(make())(driver)


def _stale(seconds):
    lists = deque(maxlen=round(seconds * 10) + 1)
    return lambda view: lists.append(view.objects) or lists[0]


def _lagging_velocities(seconds):
    known = {}

    def change(view):
        for actor, velocity in zip(view["id"].tolist(), view["vx"] + 1j * view["vy"], strict=True):
            known[actor] = known.get(actor, velocity) + (velocity - known.get(actor, velocity)) * 0.1 / seconds
        velocities = np.array([known[actor] for actor in view["id"].tolist()], complex)
        return view.having(vx=velocities.real, vy=velocities.imag)

    return change


def _dropped_by_age(is_counted, is_dropped):
    """Drops objects by how long `is_counted` has held for each without a break."""
    since = {}

    def change(view):
        ids, counted = view["id"].tolist(), is_counted(view)
        ages = np.array([view.time - since.get(actor, view.time) for actor in ids])
        since.update(zip(ids, view.time - ages * counted, strict=True))
        return view.objects[~(counted & is_dropped(ages))]

    return change


def _ghost_beside_large_vehicles(view):
    """An echo of each large vehicle that is about to be passed appears in the ego's lane."""
    is_echoed = (view["height"] > 3) & (abs(view.place.imag) > 2.5) & (view.range < 20) & (view.place.real > 8)
    ghosts, where = view.objects[is_echoed], view.place.real[is_echoed] * view.forwards
    ghosts["id"] += 50_000
    ghosts["x"], ghosts["y"], ghosts["vx"], ghosts["vy"] = view.ego.x + where.real, view.ego.y + where.imag, 0, 0
    return np.concatenate([view.objects, ghosts])


def _shifted(view, by):
    return view.having(x=view["x"] + (by * view.forwards).real, y=view["y"] + (by * view.forwards).imag)


def _predicts(change):
    return lambda driver: _wrap(driver.predictor, "predict", lambda own, belief: [*map(change, own(belief))])


def _reads_lights(change):
    return lambda driver: _wrap(driver.perception, "light", lambda own, signal: change(own(signal), driver.stack))


def _gives_up_on_red(driver):
    _reads_lights(lambda light, stack: LightState.GREEN if stack.observation.step > 10 * RATE else light)(driver)


def _latches_red(driver):
    seen = set()
    _reads_lights(lambda light, _: seen.add(light) or (LightState.RED if LightState.RED in seen else light))(driver)


def _stops_at_lines(change):
    return lambda driver: _wrap(driver.signals, "limits", lambda own, *seen: (change(it, seen[0]) for it in own(*seen)))


def _styled(**changes):
    return lambda driver: setattr(driver, "style", replace(driver.style, **changes))


def _passes_without(is_overlooked):
    def plant(driver):
        for name in ("update", "limits"):
            _wrap(
                driver.planner.passing,
                name,
                lambda own, users, belief, *rest: own([u for u in users if not is_overlooked(u, belief)], belief, *rest),
            )

    return plant


def _plans_with(change):
    """Changes each road user for the planner, given the belief."""
    return lambda driver: _wrap(
        driver.planner, "plan", lambda own, belief, users, *rest: own(belief, [change(u, belief) for u in users], *rest)
    )


def _tailgates(user, belief):
    is_leader = user.s > belief.progress and user.speed > 2
    return user._replace(s=user.s + 1.4 * user.speed) if is_leader else user


def _brakes_late(deceleration):
    """It does not react to anything that it could still stop for at this deceleration."""

    def plant(driver):
        noticed = set()

        def change(view):
            room = view.place.real - view["length"] / 2 - 4
            noticed.update(view["id"][room < view.ego.speed**2 / (2 * deceleration)].tolist())
            return view.objects[np.isin(view["id"], list(noticed))]

        _sees(change)(driver)

    return plant


def _ignores_bends(driver):
    driver.planner._bend_speeds = np.full_like(driver.planner._bend_speeds, 100.0)


def _never_drives_off(driver):
    state = set()

    def plan(own, belief, *rest):
        state.update({"moved"} if belief.ego.speed > 2 else {"stood"} if state and belief.ego.speed < 0.1 else ())
        planned = own(belief, *rest)
        return replace(planned, acceleration=-3.0) if "stood" in state else planned

    _wrap(driver.planner, "plan", plan)


def _looks_too_far_ahead(driver):
    _wrap(driver.controller, "_wheel_angle", lambda own, plan, progress, ego: own(plan, progress + 8, ego))


def _commands(change):
    return lambda driver: _wrap(driver.controller, "follow", lambda own, *arguments: change(own(*arguments)))


def _delayed(seconds, *fields):
    def plant(driver):
        sent = deque(maxlen=round(seconds * RATE) + 1)
        _commands(lambda now: sent.append(now) or replace(now, **{f: getattr(sent[0], f) for f in fields}))(driver)

    return plant


def _is_crossing(view):
    return view.is_vehicle & (abs(view.velocity.imag) > np.maximum(abs(view.velocity.real), 1))


def _stage(stage, **bugs):
    return {name: Bug(stage, what, plant) for name, (what, plant) in bugs.items()}


# fmt: off
BUGS = {
    **_stage(
        "perception",
        blind_to_low=("Misses what is under 0.6 m high", _blind(lambda v: v["height"] < 0.6)),
        blind_to_tall=("Takes what is over 3.3 m high for a bridge", _blind(lambda v: v["height"] > 3.3)),
        blind_to_long=("Drops clusters over 12 m long", _blind(lambda v: v["length"] > 12)),
        blind_to_children=("Misses children", _blind(lambda v: v.are(ActorClass.CHILD))),
        blind_to_cyclists=("Misses cyclists", _blind(lambda v: v.are(ActorClass.BICYCLE))),
        blind_to_motorbikes=("Misses motorbikes", _blind(lambda v: v.are(ActorClass.MOTORBIKE))),
        blind_to_animals=("Misses animals", _blind(lambda v: v.are(ActorClass.ANIMAL))),
        blind_to_barriers=("Misses barriers", _blind(lambda v: v.are(ActorClass.BARRIER))),
        blind_to_standing=("Above 70 km/h, drops what stands", _blind(lambda v: (v.speed < 0.5) & (v.ego.speed > 19.5))),
        blind_to_runners=("Drops people over 2.5 m/s", _blind(lambda v: ~v.is_vehicle & (v.speed > 2.5))),
        blind_to_oncoming=("Drops oncoming vehicles", _blind(lambda v: v.is_vehicle & (v.velocity.real < -4))),
        blind_to_crossing=("Drops vehicles that cross", _blind(_is_crossing)),
        blind_to_reversing=("Drops vehicles that reverse", _blind(lambda v: v.is_reversing)),
        short_range=("Sees only 45 m", _blind(lambda v: v.range > 45)),
        blind_near=("Sees nothing within 6 m of its middle", _blind(lambda v: v.range < 6)),
        narrow_view=("Sees only 15 degrees to each side", _blind(lambda v: abs(v.bearing) > 15)),
        blind_behind=("Sees nothing behind its middle", _blind(lambda v: v.place.real < 0)),
        nearest_eight=("Keeps the 8 nearest objects", _sees(lambda v: v.objects[np.sort(v.range.argsort()[:8])])),
        first_sixteen=("Keeps the first 16 objects of the list", _sees(lambda v: v.objects[:16])),
        night_blind=("Sees 9 m at night", _blind(lambda v: (v.range > 9) & (v.weather.sun_altitude_angle < -5))),
        fog_blind=("Sees half as far as the fog allows", _blind(lambda v: v.range > v.visibility / 2)),
    ),
    **_stage(
        "tracking",
        stale_objects=("Its objects are 0.8 s old", _with_memory(lambda: _stale(0.8))),
        no_velocities=("Every object's velocity is 0", _sees(lambda v: v.having(vx=0, vy=0))),
        lagging_velocities=("Velocities lag by 2 s", _with_memory(lambda: _lagging_velocities(2.0))),
        unsigned_speed=("Takes reversing for driving on", _sees(lambda v: v.having(vx=v.speed * np.cos(v["yaw"]), vy=v.speed * np.sin(v["yaw"])))),
        car_sized=("No object is larger than a car", _sees(lambda v: v.having(length=v["length"].clip(0, 4.6), width=v["width"].clip(0, 1.85)))),
        no_heading=("Every box lies along the ego", _sees(lambda v: v.having(yaw=v.ego.yaw))),
        inflated=("Every box is 2 m too wide", _sees(lambda v: v.having(width=v["width"] + 2))),
        miscalibrated=("Objects are 1 m too far right", _sees(lambda v: _shifted(v, -1j))),
        forgets_standing=("Forgets what has stood for 8 s", _with_memory(lambda: _dropped_by_age(lambda v: v.speed < 0.1, lambda age: age > 8))),
        slow_to_confirm=("Loses a track for 1 s when it starts to move", _with_memory(lambda: _dropped_by_age(lambda v: v.speed > 0.5, lambda age: age < 1))),
        ghosts=("Sees echoes of large vehicles in its lane", _sees(_ghost_beside_large_vehicles)),
    ),
    **_stage(
        "prediction",
        people_stay=("Expects no pedestrian to cross", _predicts(lambda u: u._replace(lateral_speed=0.0) if u.kind == ActorKind.PEDESTRIAN else u)),
        vehicles_keep_lane=("Expects no vehicle to move sideways", _predicts(lambda u: u._replace(lateral_speed=0.0) if u.kind == ActorKind.VEHICLE else u)),
        centres_only=("Takes a vehicle for in its lane only if its middle is", _predicts(lambda u: u._replace(half_width=min(u.half_width, 0.3)))),
        straight_corridor=("Looks only straight ahead for what stands", _blind(lambda v: (v.speed < 0.5) & (abs(v.place.imag) > 1.5))),
    ),
    **_stage(
        "signals",
        ignores_yellow=("Takes yellow for green", _reads_lights(lambda light, _: LightState.GREEN if light is LightState.YELLOW else light)),
        dazzled=("Reads no light when the sun is low", _reads_lights(lambda light, stack: LightState.UNKNOWN if 0 < stack.weather.sun_altitude_angle < 20 else light)),
        stops_at_green=("Takes a waiting cross street's red for its own", _reads_lights(lambda light, stack: LightState.RED if len(stack.observation.objects) > 1 else light)),
        gives_up_on_red=("Takes a light for broken after 10 s", _gives_up_on_red),
        latches_red=("Never sees a red light turn green", _latches_red),
        rolling_stop=("Rolls through stop signs at 1.5 m/s", _stops_at_lines(lambda it, belief: replace(it, speed=1.5) if belief.light is LightState.UNKNOWN else it)),
        overshoots_line=("Stops 4 m past the line of a light", _stops_at_lines(lambda it, belief: it if belief.light is LightState.UNKNOWN else Limit(it.room + 4))),
    ),
    **_stage(
        "planning",
        tailgates=("Follows 1.4 s closer than it means to", _plans_with(_tailgates)),
        brakes_late=("Brakes only when it needs 7 m/s2", _brakes_late(7.0)),
        no_mirror_check=("Changes lane with no look beside or behind", _passes_without(lambda u, belief: u.s < belief.nose + 2)),
        passes_into_oncoming=("Passes with no look at oncoming traffic", _passes_without(lambda u, _: u.speed < -2)),
        never_gives_way=("Gives way to nobody at junctions", lambda driver: _wrap(driver.planner.junctions, "limits", lambda *_: ())),
        passes_close=("Leaves no room at its sides", _styled(lat_buffer_dist=-0.5)),
        ignores_bends=("Does not slow down for bends", _ignores_bends),
        never_drives_off=("Never drives off after a stop", _never_drives_off),
        speeds=("Aims 35% above the target speed", lambda driver: _styled(cruise_speed=1.35 * driver.style.cruise_speed)(driver)),
    ),
    **_stage(
        "control",
        weak_brakes=("Brakes at 45% at most", _commands(lambda now: replace(now, brake=min(now.brake, 0.45)))),
        late_pedals=("Its pedals are 0.7 s late", _delayed(0.7, "throttle", "brake")),
        late_steering=("Its steering is 0.3 s late", _delayed(0.3, "steer")),
        steering_bias=("Steers 3 degrees to the right", _commands(lambda now: replace(now, steer=now.steer + 3 / 70))),
        soft_steering=("Steers a third as much as it should", _commands(lambda now: replace(now, steer=now.steer / 3))),
        cuts_corners=("Aims 8 m too far ahead", _looks_too_far_ahead),
    ),
}
# fmt: on

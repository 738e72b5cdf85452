"""The ground-truth pilot with one planted bug, for benchmarks. Nothing in the product imports this.

    from planted_bugs import BUGS, Garage

    result = Garage().drive(scene, "ignores_yellow")

A bug is a function that damages one stage of a new `Driver`.
"""
# ruff: noqa: E501

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import planted_bugs_parts as how

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import RATE, ActorClass, ActorKind, BuiltinStack, Ego, Job, LightState, Setup, Weather
from anticarla_ros.pilot import Pilot
from anticarla_ros.pilot.belief import PLANNING_STEPS
from anticarla_ros.pilot.limit import Limit
from anticarla_ros.stacks.passive import Passive

PASSIVE, ON_SENSORS = "passive", "sensors"


class Bug(NamedTuple):
    stage: str
    what: str
    plant: Callable


class Moment(NamedTuple):
    """What a bug may depend on in one step."""

    time: float
    objects: np.ndarray
    classes: dict
    ego: Ego
    weather: Weather


class PlantedPilot(Pilot):
    """With no `bug` it is the sound pilot. `weather` is the scene's, for the bugs that depend on it.

    `moments` are those of the last test in which it planned.
    """

    def __init__(self, agent, bug=""):
        super().__init__(replace(agent, stack=BuiltinStack("ground_truth")))
        self.bug, self.weather = bug, Weather()

    def driver(self, mission):
        driver = super().driver(mission)
        driver.stack, self.moments = self, []
        if self.bug:
            ALL_BUGS[self.bug].plant(driver)
        return driver

    def act(self, observation, truth):
        self.weather = truth.weather or self.weather
        self.moment = Moment(observation.step / RATE, observation.objects, observation.classes, truth.ego, self.weather)
        if observation.step % PLANNING_STEPS == 0:
            self.moments.append(self.moment)
        return super().act(observation, truth)


class Garage:
    """Drives scenes in process: with a bug, with none, with the `PASSIVE` ego, or with the pilot `ON_SENSORS`.

    Only the last has any sensor.
    """

    def __init__(self):
        agent = load_agent(default_agent_file())
        bare = replace(agent, sensors=())
        self.pilot = PlantedPilot(bare)
        self._piloted = LocalRunner(Setup(bare), self.pilot)
        self._others = {
            PASSIVE: LocalRunner(Setup(bare), Passive(bare)),
            ON_SENSORS: LocalRunner(Setup(agent)),
        }

    def drive(self, scene, bug=""):
        return self.outcome(scene, bug).result

    def outcome(self, scene, bug=""):
        self.pilot.bug, self.pilot.weather = bug, scene.weather
        return self._others.get(bug, self._piloted).run(Job(1, scene))


def _stage(stage, **bugs):
    return {name: Bug(stage, what, plant) for name, (what, plant) in bugs.items()}


# fmt: off
BUGS = {
    **_stage(
        "perception",
        blind_to_low=("Misses what is under 0.6 m high", how.blind(lambda v: v["height"] < 0.6)),
        blind_to_tall=("Takes what is over 3.3 m high for a bridge", how.blind(lambda v: v["height"] > 3.3)),
        blind_to_long=("Drops clusters over 12 m long", how.blind(lambda v: v["length"] > 12)),
        blind_to_children=("Misses children", how.blind(lambda v: v.are(ActorClass.CHILD))),
        blind_to_cyclists=("Misses cyclists", how.blind(lambda v: v.are(ActorClass.BICYCLE))),
        blind_to_motorbikes=("Misses motorbikes", how.blind(lambda v: v.are(ActorClass.MOTORBIKE))),
        blind_to_animals=("Misses animals", how.blind(lambda v: v.are(ActorClass.ANIMAL))),
        blind_to_barriers=("Misses barriers", how.blind(lambda v: v.are(ActorClass.BARRIER))),
        blind_to_standing=("Above 70 km/h, drops what stands", how.blind(lambda v: (v.speed < 0.5) & (v.ego.speed > 19.5))),
        blind_to_runners=("Drops people over 2.5 m/s", how.blind(lambda v: ~v.is_vehicle & (v.speed > 2.5))),
        blind_to_fast=("Drops what is faster than 130 km/h", how.blind(lambda v: v.speed > 36)),
        blind_to_creeping=("Takes what moves at under 1.5 m/s for clutter", how.blind(lambda v: (v.speed > 0.3) & (v.speed < 1.5))),
        blind_to_oncoming=("Drops oncoming vehicles", how.blind(lambda v: v.is_vehicle & (v.velocity.real < -4))),
        blind_to_crossing=("Drops vehicles that cross", how.blind(how.is_crossing)),
        blind_to_reversing=("Drops vehicles that reverse", how.blind(lambda v: v.is_reversing)),
        short_range=("Sees only 45 m", how.blind(lambda v: v.range > 45)),
        blind_near=("Sees nothing within 6 m of its middle", how.blind(lambda v: v.range < 6)),
        narrow_view=("Sees only 15 degrees to each side", how.blind(lambda v: abs(v.bearing) > 15)),
        blind_left=("Sees nothing more than 8 degrees to the left", how.blind(lambda v: v.bearing > 8)),
        blind_behind=("Sees nothing behind its middle", how.blind(lambda v: v.place.real < 0)),
        nearest_eight=("Keeps the 8 nearest objects", how.sees(lambda v: v.objects[np.sort(v.range.argsort()[:8])])),
        nearest_thirty=("Keeps the 30 nearest objects", how.sees(lambda v: v.objects[np.sort(v.range.argsort()[:30])])),
        first_sixteen=("Keeps the first 16 objects of the list", how.sees(lambda v: v.objects[:16])),
        night_blind=("Sees 9 m at night", how.blind(lambda v: (v.range > 9) & (v.weather.sun_altitude_angle < -5))),
        fog_blind=("Sees half as far as the fog allows", how.blind(lambda v: v.range > v.visibility / 2)),
    ),
    **_stage(
        "tracking",
        stale_objects=("Its objects are 0.8 s old", how.ListChange(lambda: how.stale(0.8))),
        slightly_stale=("Its objects are 0.5 s old", how.ListChange(lambda: how.stale(0.5))),
        fast_velocities=("Velocities are 60% too high", how.sees(lambda v: v.having(vx=1.6 * v["vx"], vy=1.6 * v["vy"]))),
        far_ranges=("Ranges are 40% too long", how.sees(lambda v: how.shifted(v, 0.4 * v.place))),
        no_velocities=("Every object's velocity is 0", how.sees(lambda v: v.having(vx=0, vy=0))),
        lagging_velocities=("Velocities lag by 2 s", how.ListChange(lambda: how.lagging_velocities(2.0))),
        unsigned_speed=("Takes reversing for driving on", how.sees(lambda v: v.having(vx=v.speed * np.cos(v["yaw"]), vy=v.speed * np.sin(v["yaw"])))),
        car_sized=("No object is larger than a car", how.sees(lambda v: v.having(length=v["length"].clip(0, 4.6), width=v["width"].clip(0, 1.85)))),
        no_heading=("Every box lies along the ego", how.sees(lambda v: v.having(yaw=v.ego.yaw))),
        inflated=("Every box is 2 m too wide", how.sees(lambda v: v.having(width=v["width"] + 2))),
        miscalibrated=("Objects are 1 m too far right", how.sees(lambda v: how.shifted(v, -1j))),
        forgets_standing=("Forgets what has stood for 8 s", how.ListChange(lambda: how.dropped_by_age(lambda v: v.speed < 0.1, lambda age: age > 8))),
        slow_to_confirm=("Loses a track for 1 s when it starts to move", how.ListChange(lambda: how.dropped_by_age(lambda v: v.speed > 0.5, lambda age: age < 1))),
        slow_to_reacquire=("Needs 1.2 s to confirm an object that was lost", how.ListChange(lambda: how.confirmed_after(1.2))),
        ghosts=("Sees echoes of large vehicles in its lane", how.sees(how.ghost_beside_large_vehicles)),
    ),
    **_stage(
        "prediction",
        people_stay=("Expects no pedestrian to cross", how.predicts(lambda u: u._replace(lateral_speed=0.0) if u.kind == ActorKind.PEDESTRIAN else u)),
        fears_pedestrians=("Expects everybody on the pavement to step out", how.predicts(how.steps_out)),
        vehicles_keep_lane=("Expects no vehicle to move sideways", how.predicts(lambda u: u._replace(lateral_speed=0.0) if u.kind == ActorKind.VEHICLE else u)),
        centres_only=("Takes a vehicle for in its lane only if its middle is", how.predicts(lambda u: u._replace(half_width=min(u.half_width, 0.3)))),
        straight_corridor=("Looks only straight ahead for what stands", how.blind(lambda v: (v.speed < 0.5) & (abs(v.place.imag) > 1.5))),
    ),
    **_stage(
        "signals",
        ignores_yellow=("Takes yellow for green", how.reads_lights(lambda light, _: LightState.GREEN if light is LightState.YELLOW else light)),
        dazzled=("Reads no light when the sun is low", how.reads_lights(lambda light, now: LightState.UNKNOWN if 0 < now.weather.sun_altitude_angle < 20 else light)),
        stops_at_green=("Takes a waiting cross street's red for its own", how.reads_lights(lambda light, now: LightState.RED if len(now.objects) > 1 else light)),
        late_lights=("Reads each light 1.5 s late", how.late_lights(1.5)),
        gives_up_on_red=("Takes a light for broken after 10 s", how.gives_up_on_red),
        latches_red=("Never sees a red light turn green", how.latches_red),
        rolling_stop=("Rolls through stop signs at 1.5 m/s", how.stops_at_lines(lambda it, belief: replace(it, speed=1.5) if belief.light is LightState.UNKNOWN else it)),
        overshoots_line=("Stops 4 m past the line of a light", how.stops_at_lines(lambda it, belief: it if belief.light is LightState.UNKNOWN else Limit(it.room + 4))),
    ),
    **_stage(
        "planning",
        tailgates=("Follows 1.4 s closer than it means to", how.plans_with(how.tailgates)),
        brakes_late=("Brakes only when it needs 7 m/s2", how.ListChange(lambda: how.brakes_late(7.0))),
        no_mirror_check=("Changes lane with no look beside or behind", how.passes_without(lambda u, belief: u.s < belief.nose + 2)),
        passes_into_oncoming=("Passes with no look at oncoming traffic", how.passes_without(lambda u, _: u.speed < -2)),
        never_gives_way=("Gives way to nobody at junctions", lambda driver: how.wrap(driver.planner.junctions, "limits", lambda *_: ())),
        passes_close=("Leaves no room at its sides", how.styled(lat_buffer_dist=-0.5)),
        ignores_bends=("Does not slow down for bends", how.ignores_bends),
        never_drives_off=("Never drives off after a stop", how.never_drives_off),
        speeds=("Aims 35% above the target speed", lambda driver: how.styled(cruise_speed=1.35 * driver.style.cruise_speed)(driver)),
    ),
    **_stage(
        "control",
        weak_brakes=("Brakes at 45% at most", how.commands(lambda now: replace(now, brake=min(now.brake, 0.45)))),
        soft_brakes=("Brakes at 65% at most", how.commands(lambda now: replace(now, brake=min(now.brake, 0.65)))),
        late_pedals=("Its pedals are 0.7 s late", how.delayed(0.7, "throttle", "brake")),
        late_steering=("Its steering is 0.3 s late", how.delayed(0.3, "steer")),
        steering_bias=("Steers 3 degrees to the right", how.commands(lambda now: replace(now, steer=now.steer + 3 / 70))),
        soft_steering=("Steers a third as much as it should", how.commands(lambda now: replace(now, steer=now.steer / 3))),
        cuts_corners=("Aims 8 m too far ahead", how.looks_too_far_ahead),
    ),
}

HELD_BACK = {
    **_stage(
        "perception",
        blind_to_thin=("Misses what is under 0.45 m wide", how.blind(lambda v: v["width"] < 0.45)),
        blind_to_wide=("Takes what is over 2.3 m wide for a wall beside the road", how.blind(lambda v: v["width"] > 2.3)),
        blind_to_vans=("Misses vans", how.blind(lambda v: v.are(ActorClass.VAN))),
        blind_to_cones=("Misses cones", how.blind(lambda v: v.are(ActorClass.CONE))),
        blind_to_lying=("Misses people who are under 0.8 m high", how.blind(lambda v: v.are(ActorClass.ADULT) & (v["height"] < 0.8))),
        blind_to_standing_people=("Takes people who stand for posts", how.blind(lambda v: (v["kind"] == ActorKind.PEDESTRIAN) & (v.speed < 0.2))),
        blind_to_sideways=("Misses vehicles that are seen from the side", how.blind(lambda v: v.is_vehicle & (abs(np.sin(v["yaw"] - v.ego.yaw)) > 0.8))),
        blind_to_fast_closing=("Drops what closes at over 25 m/s", how.blind(lambda v: v.ego.speed - v.velocity.real > 25)),
        blind_to_same_speed=("Drops what is within 1 m/s of its own speed", how.blind(lambda v: (abs(v.velocity - v.ego.speed) < 1) & (v.ego.speed > 3))),
        blind_from_right=("Drops what moves to the left at over 1 m/s", how.blind(lambda v: v.velocity.imag > 1)),
        blind_ring=("Sees nothing from 12 to 25 m", how.blind(lambda v: (v.range > 12) & (v.range < 25))),
        range_70=("Sees only 70 m", how.blind(lambda v: v.range > 70)),
        nearest_three=("Keeps the 3 nearest objects", how.sees(lambda v: v.objects[np.sort(v.range.argsort()[:3])])),
        last_four=("Keeps the last 4 objects of the list", how.sees(lambda v: v.objects[-4:])),
        merges_neighbours=("Merges a person into a vehicle within 7 m", how.blind(how.is_beside_a_vehicle)),
        rain_blind=("Sees 30 m in heavy rain", how.blind(lambda v: (v.range > 30) & (v.weather.precipitation > 50))),
    ),
    **_stage(
        "tracking",
        slow_updates=("Its list is renewed every 1.5 s", how.ListChange(lambda: how.renewed_every(1.5))),
        half_velocities=("Velocities are half the truth", how.sees(lambda v: v.having(vx=v["vx"] / 2, vy=v["vy"] / 2))),
        swapped_sizes=("Swaps length and width", how.sees(lambda v: v.having(length=v["width"].copy(), width=v["length"].copy()))),
        offset_ahead=("Objects are 2.8 m too far ahead", how.sees(lambda v: how.shifted(v, 2.8))),
        yawed_sensor=("Its sensor is turned by 3 degrees", how.sees(lambda v: how.shifted(v, v.place * (np.exp(0.052j) - 1)))),
    ),
    **_stage(
        "prediction",
        nobody_brakes=("Expects no vehicle to brake", how.predicts(lambda u: u._replace(braking=0.0))),
        cyclists_go_straight=("Expects no two-wheeler to move sideways", how.predicts(lambda u: u._replace(lateral_speed=0.0) if u.is_vulnerable and u.kind == ActorKind.VEHICLE else u)),
    ),
    **_stage(
        "signals",
        blind_to_lights_when_fast=("Reads no light above 40 km/h", how.reads_lights(lambda light, now: LightState.UNKNOWN if now.ego.speed > 11.1 else light)),
        ignores_stop_signs=("Ignores stop signs", how.stops_at_lines(lambda it, belief: Limit(1000.0) if belief.light is LightState.UNKNOWN else it)),
    ),
    **_stage(
        "planning",
        stops_too_close=("Stops 0.3 m behind an obstacle", how.styled(dynamic_obstacle_stop_dist=0.3)),
        wide_berth=("Wants 1.5 m of room at each side", how.styled(lat_buffer_dist=1.5)),
    ),
    **_stage(
        "control",
        steering_limit=("Steers 12 degrees at most", how.commands(lambda now: replace(now, steer=min(max(now.steer, -12 / 70), 12 / 70)))),
    ),
}
"""The library was not changed to find these. If it ever is, move them to `BUGS` and write new ones."""

_TWO_WHEELS = ActorClass.MOTORBIKE, ActorClass.BICYCLE
CONDITIONAL = {
    **_stage(
        "perception",
        cyclist_at_right=("Misses cyclists beside and behind it on the right", how.blind(lambda v: v.are(ActorClass.BICYCLE) & (v.bearing < -60))),
        cyclist_behind=("Misses cyclists behind it", how.blind(lambda v: v.are(ActorClass.BICYCLE) & (v.place.real < 0))),
        fast_cyclist=("Misses cyclists over 29 km/h", how.blind(lambda v: v.are(ActorClass.BICYCLE) & (v.speed > 8))),
        people_at_speed=("Above 61 km/h, misses people", how.blind(lambda v: v.is_person & (v.ego.speed > 17))),
        objects_at_speed=("Above 61 km/h, misses fixed objects", how.blind(lambda v: (v["kind"] == ActorKind.STATIC) & (v.ego.speed > 17))),
        barriers_at_speed=("Above 61 km/h, misses barriers and cones", how.blind(lambda v: v.are(ActorClass.BARRIER, ActorClass.CONE) & (v.ego.speed > 17))),
        standing_at_night=("At night, misses vehicles that stand", how.blind(lambda v: v.is_night & v.is_vehicle & (v.speed < 0.5))),
        motorbikes_at_night=("At night, misses motorbikes", how.blind(lambda v: v.is_night & v.are(ActorClass.MOTORBIKE))),
        people_at_night=("At night, misses people", how.blind(lambda v: v.is_night & v.is_person)),
        people_in_rain=("In rain, misses people", how.blind(lambda v: v.is_person & (v.weather.precipitation > 40))),
        people_in_fog=("In fog, misses people", how.blind(lambda v: v.is_person & (v.weather.fog_density > 40))),
        glare=("Sees 10 m when the sun is low", how.blind(lambda v: (v.range > 10) & (0 < v.weather.sun_altitude_angle < 15))),
        rider_by_truck=("Merges a rider into a tall vehicle within 12 m", how.blind(lambda v: v.are(*_TWO_WHEELS) & how.is_near(v, v["height"] > 3, 12))),
        riders_in_pairs=("Drops riders within 3 m of each other", how.blind(lambda v: v.are(*_TWO_WHEELS) & how.is_near(v, v.are(*_TWO_WHEELS), 3))),
        people_in_groups=("Drops people within 1.5 m of each other", how.blind(lambda v: v.is_person & how.is_near(v, v.is_person, 1.5))),
        person_by_cone=("Takes a person within 5 m of a fixed object for one", how.blind(lambda v: v.is_person & how.is_near(v, v["kind"] == ActorKind.STATIC, 5))),
        people_towards=("Drops people who walk towards it", how.blind(lambda v: v.is_person & (v.velocity.real < -0.7))),
        joggers=("Drops people who run ahead of it", how.blind(lambda v: v.is_person & (v.velocity.real > 2))),
        standing_animals=("Misses animals that stand", how.blind(lambda v: v.are(ActorClass.ANIMAL) & (v.speed < 0.3))),
        people_in_bends=("Misses people while it takes a bend", how.blind(lambda v: v.is_person & (abs(v.ego.yaw_rate) > 0.08) & (v.ego.speed > 7))),
        vehicles_in_turns=("Misses moving vehicles while it turns", how.blind(lambda v: v.is_vehicle & (v.speed > 1) & (abs(v.ego.yaw_rate) > 0.15))),
        vehicles_when_slow=("Below 14 km/h, misses vehicles", how.blind(lambda v: v.is_vehicle & (v.ego.speed < 4))),
        oncoming_trucks=("Misses tall vehicles that come the other way", how.blind(lambda v: (v["height"] > 3) & (v.velocity.real < -3))),
        crossing_buses=("Misses long vehicles that cross fast", how.blind(lambda v: how.is_crossing(v) & (v["length"] > 8) & (v.speed > 5))),
        trucks_beside=("Misses long vehicles beside it", how.blind(lambda v: (v["length"] > 7) & (abs(v.bearing) > 45))),
        other_heights=("Drops what is 0.5 m above or below it", how.blind(lambda v: abs(v["z"] - v.ego.z) > 0.5)),
        blind_in_turns=("Sees nothing while it turns", how.blind_when(lambda v: abs(v.ego.yaw_rate) > 0.15)),
        blind_westwards=("Sees nothing where its heading wraps round", how.blind_when(lambda v: abs(v.ego.yaw) > 2.9)),
        blind_southwards=("Sees nothing when it heads south", how.blind_when(lambda v: abs(v.ego.yaw + 1.57) < 0.4)),
        blind_northwards=("Sees nothing when it heads north", how.blind_when(lambda v: abs(v.ego.yaw - 1.57) < 0.4)),
    ),
    **_stage(
        "tracking",
        crossing_after_stop=("After a stop, drops vehicles that cross", how.blind_after_a_stop(how.is_crossing)),
        people_after_stop=("After a stop, drops people", how.blind_after_a_stop(lambda v: v.is_person)),
        blind_after_15_s=("Sees nothing after 15 s", how.blind_when(lambda v: v.time > 15)),
        blind_after_30_s=("Sees nothing after 30 s", how.blind_when(lambda v: v.time > 30)),
        blind_after_400_m=("Sees nothing 400 m from its start", how.blind_beyond(400)),
        lorry_wide=("No object is wider than 2.6 m", how.sees(lambda v: v.having(width=v["width"].clip(0, 2.6)))),
    ),
    **_stage(
        "prediction",
        slow_keep_lane=("Expects no slow vehicle to move sideways", how.predicts(lambda u: u._replace(lateral_speed=0.0) if u.kind == ActorKind.VEHICLE and 0 < u.speed < 3 else u)),
    ),
    **_stage(
        "signals",
        lights_at_night=("Reads no light at night", how.lights_unread_when(lambda v: v.is_night)),
        lights_in_rain=("Reads no light in heavy rain", how.lights_unread_when(lambda v: v.weather.precipitation > 50)),
        lights_behind_leader=("Follows the vehicle ahead through a light", how.lights_unread_when(how.has_moving_leader)),
        lights_behind_truck=("Reads no light behind a tall vehicle", how.lights_unread_when(lambda v: ((v["height"] > 3) & (v.place.real > 0) & (v.range < 40)).any())),
        second_light=("Reads only the first light of a drive", how.reads_only_the_first_light),
    ),
}
"""Each shows only under a second condition, such as the weather, the speed or what is nearby."""
# fmt: on
ALL_BUGS = BUGS | HELD_BACK | CONDITIONAL

"""What an event does. Each action is a function that is registered here under its value's type."""

import math
from dataclasses import replace
from functools import singledispatch

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import RATE, STEP, LightState
from anticarla_ros.model.story import (
    ChangeHeading,
    ChangeLane,
    ChangeLateral,
    ChangeSpeed,
    ChangeWeather,
    EndTest,
    FollowSpeeds,
    HandOver,
    HoldLight,
    Limits,
    Remove,
    SetVariable,
)
from anticarla_ros.story import distances, lanes, synchronising, trajectories
from anticarla_ros.story.meeting import wait_to_meet
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.placing import lane_beside
from anticarla_ros.story.roadway import put_on_road
from anticarla_ros.story.stage import Activity, Running, Stage, Task, Unfit
from anticarla_ros.story.transition import PEAK_RATE, Transition, duration_of

_LEAST_RATE = 1e-6  # m/s2
_WEATHER_STEPS = RATE // 4
"""A new weather costs the sensors much work, so it changes in these steps only."""


@singledispatch
def start(action: object, _stage: Stage, _mover: Mover) -> Task | Running | None:
    """Starts an action, or raises `Unfit`. It gives None for one that is over at once.

    One that must wait gives a task, and has started when that ends.
    """
    raise TypeError(f"{action!r} is no action")


start.register(distances.keep_distance)
start.register(synchronising.synchronise)
start.register(trajectories.follow_trajectory)
start.register(lanes.change_road_offset)
start.register(lanes.follow_route)
start.register(lanes.teleport)


@start.register
def _change_speed(action: ChangeSpeed, stage: Stage, mover: Mover) -> Task | Running:
    if action.meet is None:
        other = stage.find(action.relative.actor) if action.relative else None
        return stage.begin((mover.actor, "along"), _reaching_speed(action, stage, mover, other))
    if action.speed == 0.0:
        raise Unfit("an actor with a speed of 0 cannot meet the ego")
    return wait_to_meet(stage, mover, action.speed, action.acceleration, action.meet)


def _reaching_speed(action: ChangeSpeed, stage: Stage, mover: Mover, other: Mover | None) -> Activity:
    model, began, travelled = mover.model, stage.frame.time, mover.travelled

    def target() -> float:
        speed = action.speed + (action.relative.factor * other.speed if action.relative and other else 0.0)
        return min(max(speed, -model.max_speed), model.max_speed) if action.dynamics else speed

    def lasts() -> bool:
        if action.lasting is None:
            return False
        done = stage.frame.time - began if action.lasting.by == "time" else mover.travelled - travelled
        return done < action.lasting.value

    if dynamics := action.dynamics:
        change = target() - mover.speed
        over = duration_of(dynamics, change, _mean_speed(mover.speed, target()))
        limit = model.max_acceleration if change > 0.0 else model.max_deceleration
        least = PEAK_RATE[dynamics.shape] * abs(change) / max(limit, _LEAST_RATE)
        mover.shape_speed(target(), max(over, least), dynamics.shape)
    else:
        mover.change_speed(target(), action.acceleration)
    try:
        while mover.is_changing_speed or action.continuous or lasts():
            yield
            if action.continuous:
                mover.aim_speed(target())
    except GeneratorExit:
        mover.change_speed(mover.speed)


def _mean_speed(first: float, last: float) -> float:
    """Of an even change, which may pass through a standstill."""
    return abs(first + last) / 2 if first * last >= 0.0 else (first**2 + last**2) / (2 * abs(last - first))


@start.register
def _follow_speeds(action: FollowSpeeds, stage: Stage, mover: Mover) -> Running:
    base, model = stage.find(action.relative).speed if action.relative else 0.0, mover.model
    limits = action.limits or Limits(math.inf, math.inf, math.inf)
    times, speeds = [stage.frame.time], [mover.speed]
    for speed, duration in zip(action.speeds, action.durations, strict=True):
        change = min(max(base + speed, -limits.speed), limits.speed) - speeds[-1]
        rate = limits.acceleration if change > 0.0 else limits.deceleration
        if duration is None:
            rate = min(rate, model.max_acceleration if change > 0.0 else model.max_deceleration)
        is_first_speed = len(times) == 1 and duration == 0.0
        times.append(
            times[-1] + (0.0 if is_first_speed else max(duration or 0.0, abs(change) / max(rate, _LEAST_RATE)))
        )
        speeds.append(speeds[-1] + change)
    return stage.begin((mover.actor, "along"), _following_speeds(stage, mover, np.array(times), np.array(speeds)))


def _following_speeds(stage: Stage, mover: Mover, times: NDArray[np.float64], speeds: NDArray[np.float64]) -> Activity:
    try:
        while True:
            now, then = np.interp([stage.frame.time, stage.frame.time + STEP], times, speeds).tolist()
            mover.change_speed(now)
            if stage.frame.time >= times[-1]:
                return
            mover.shape_speed(then, STEP, "linear")
            yield
    except GeneratorExit:
        mover.change_speed(mover.speed)


@start.register
def _change_lane(action: ChangeLane, stage: Stage, mover: Mover) -> None:
    count = action.lanes if math.cos(mover.heading) >= 0.0 else -action.lanes
    try:
        beside = lane_beside(stage, mover.model, mover.path, mover.s, mover.lane_centre, count, driving=True)
    except Unfit as unfit:
        raise Unfit(f"it cannot change lane to its {'left' if action.lanes > 0 else 'right'}: {unfit}") from None
    mover.lane_centre = beside.offset
    mover.shift(beside.offset, action.over, action.shape)


@start.register
def _change_lateral(action: ChangeLateral, _stage: Stage, mover: Mover) -> None:
    mover.shift(mover.lane_centre + mover.left * action.lateral, action.over, action.shape)


@start.register
def _change_heading(action: ChangeHeading, _stage: Stage, mover: Mover) -> None:
    mover.heading = mover.lane_heading + action.heading


@start.register
def _remove(_action: Remove, stage: Stage, mover: Mover) -> None:
    stage.remove(mover.actor)


@start.register
def _hold_light(action: HoldLight, stage: Stage, _mover: Mover) -> None:
    stop = next((stop for stop in stage.lights if stop.s > stage.front), None)
    if stop is None:
        raise Unfit("the route has no traffic light ahead")
    stage.hold_lights(stop, LightState[action.colour.upper()])


@start.register
def _change_weather(action: ChangeWeather, stage: Stage, _mover: Mover) -> None:
    for name, value in action.values.items():
        change = Transition(getattr(stage.weather, name), value, action.over)
        stage.begin(("weather", name), _changing(stage, name, change))


def _changing(stage: Stage, name: str, change: Transition) -> Activity:
    while True:
        change.advance()
        if change.done or (stage.frame.step + 1) % _WEATHER_STEPS == 0:
            stage.weather = replace(stage.weather, **{name: change.value})
            stage.simulator.set_weather(stage.weather)
        if change.done:
            return
        yield


@start.register
def _end_test(_action: EndTest, stage: Stage, _mover: Mover) -> None:
    stage.ended = True


@start.register
def _hand_over(action: HandOver, stage: Stage, mover: Mover) -> None:
    role = stage.scene.story.ego
    if action.to_stack and role and role.needs_speed and stage.ego_is_scripted:
        mover.change_speed(stage.scene.target_speed)
    if not action.to_stack and not stage.ego_is_scripted:
        stage.ego_is_scripted = True
        put_on_road(stage.road_map, mover, mover.reference)
    stage.stack_drives = action.to_stack


@start.register
def _set_variable(action: SetVariable, stage: Stage, _mover: Mover) -> None:
    value, old = action.value, stage.variables[action.name]
    if action.operation != "set":
        value = float(old) + float(value) if action.operation == "add" else float(old) * float(value)
    stage.variables[action.name] = value

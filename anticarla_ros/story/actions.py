"""What an event does. Each action is a function here, registered under its value's type."""

import math
from dataclasses import replace
from functools import singledispatch

from anticarla_ros.model import RATE, LightState
from anticarla_ros.model.story import (
    ChangeHeading,
    ChangeLane,
    ChangeLateral,
    ChangeSpeed,
    ChangeWeather,
    EndTest,
    HoldLight,
    Remove,
)
from anticarla_ros.story.meeting import wait_to_meet
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.placing import lane_beside
from anticarla_ros.story.stage import Stage, Task, Unfit
from anticarla_ros.story.transition import Transition

_WEATHER_STEPS = RATE // 4
"""A new weather costs the sensors much work, so it changes in these steps only."""


@singledispatch
def start(action: object, _stage: Stage, _mover: Mover) -> Task | None:
    """Starts an action, or raises `Unfit`. One that must wait gives a task, and has started when that ends."""
    raise TypeError(f"{action!r} is no action")


@start.register
def _change_speed(action: ChangeSpeed, stage: Stage, mover: Mover) -> Task | None:
    if action.meet is None:
        mover.change_speed(action.speed, action.acceleration)
        return None
    if action.speed == 0.0:
        raise Unfit("an actor with a speed of 0 cannot meet the ego")
    return wait_to_meet(stage, mover, action.speed, action.acceleration, action.meet)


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
        stage.tasks["weather", name] = _changing(
            stage, name, Transition(getattr(stage.weather, name), value, action.over)
        )


def _changing(stage: Stage, name: str, change: Transition) -> Task:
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

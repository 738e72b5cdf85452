"""Perceive, track, predict, plan, control."""

import math
from collections.abc import Callable, Collection

from anticarla_ros.model import (
    Agent,
    Answer,
    BuiltinStack,
    Control,
    Ego,
    Frame,
    LightState,
    Mission,
    Observation,
    RuleSources,
    StackCrash,
)
from anticarla_ros.pilot.belief import PLANNING_PERIOD, PLANNING_STEPS, Belief, Perception
from anticarla_ros.pilot.control import Controller
from anticarla_ros.pilot.path import Path
from anticarla_ros.pilot.perception import GroundTruth, MotionTracker, SensorPerception, choose_sensors
from anticarla_ros.pilot.planner import Plan, Planner
from anticarla_ros.pilot.prediction import Predictor
from anticarla_ros.pilot.signals import Signals
from anticarla_ros.pilot.style import Style, perceived_variables
from anticarla_ros.roads import Course, load_map, stops_on
from anticarla_ros.rules import Evaluator, SituationBuilder, load_rules
from anticarla_ros.signals.situation import RAIN_VARIABLES, sensed_weather


class Pilot:
    """The reference stack, as a `Stack`. `Driver` is the same for one test, with no ground truth in reach."""

    def __init__(self, agent: Agent, rules: RuleSources | None = None) -> None:
        on_sensors = agent.stack != BuiltinStack("ground_truth")
        self._rig = choose_sensors(agent.sensors) if on_sensors else None
        unread = tuple(sensor.id for sensor in agent.sensors if sensor.id not in self.reads())
        self.ignored = (*unread, "objects", "odometry") if on_sensors else unread
        self._rules = load_rules(rules) if rules and rules.files else None
        self._variables = perceived_variables(agent)
        self.reads_rain = any(rule.variables & RAIN_VARIABLES for rule in (self._rules.rules if self._rules else ()))

    def driver(self, mission: Mission) -> "Driver":
        perception = SensorPerception(self._rig, mission) if self._rig else GroundTruth(mission)
        return Driver(mission, perception, Evaluator(self._rules, self._variables) if self._rules else None)

    def begin(self, mission: Mission, hold: Callable[[], tuple[Observation, Frame]]) -> None:  # noqa: ARG002
        self._driver = self.driver(mission)

    def reads(self) -> Collection[str]:
        return self._rig.ids if self._rig else ()

    def act(self, observation: Observation, truth: Frame) -> Answer:  # noqa: ARG002
        try:
            return Answer(self._driver.drive(observation), ignored=self.ignored)
        except (ArithmeticError, LookupError, ValueError) as error:
            # On the graph this would end the pilot's process, and not the campaign.
            raise StackCrash(f"the pilot raised {error!r}") from error

    def end(self) -> None:
        """Nothing outlives a test but its driver, which the next one replaces."""


class Driver:
    """Drives one mission. It must be given each step's observation, in order.

    Each stage is an attribute, which a subclass of `Pilot` can replace in `driver()`.
    """

    def __init__(self, mission: Mission, perception: Perception, rules: Evaluator | None) -> None:
        road_map = load_map(mission.town)
        self._course = course = Course(mission.route)
        stops = stops_on(road_map, mission.route)
        self.style = Style.of(mission)
        self.perception = perception
        self.tracker = MotionTracker()
        self.predictor = Predictor(road_map, course)
        self.signals = Signals(stops)
        self.planner = Planner(road_map, mission.route, course, stops)
        self.controller = Controller(course)
        self._rules = (SituationBuilder(road_map, mission.route), rules) if rules else None
        self._progress = 0.0
        self._plan = Plan(Path(), 0.0)

    def drive(self, observation: Observation) -> Control:
        ego = self.perception.update(observation)
        self._progress, _ = self._course.project(ego.x, ego.y, self._progress)
        if observation.step % PLANNING_STEPS == 0:
            belief = self._believe(ego)
            style = self._style_for(belief, observation)
            users = self.predictor.predict(belief)
            self._plan = self.planner.plan(belief, users, list(self.signals.limits(belief, style)), style)
        return self.controller.follow(self._plan, self._progress, ego)

    def _believe(self, ego: Ego) -> Belief:
        signal = self.signals.next_light(self._progress, ego.speed)
        light = self.perception.light(signal) if signal else LightState.UNKNOWN
        obstacles, braking = self.tracker.update(self.perception.obstacles(), PLANNING_PERIOD)
        sight = self.perception.sight() if self.style.slow_for_sight else math.inf
        return Belief(ego, self._progress, obstacles, light, braking, sight, self.controller.hardest_braking)

    def _style_for(self, belief: Belief, observation: Observation) -> Style:
        if self._rules is None:
            return self.style
        situations, evaluator = self._rules
        weather = sensed_weather(self.perception.visibility(), observation.rain)
        situation = situations.build(belief.progress, belief.ego, belief.obstacles, belief.light, weather)
        return self.style.under(evaluator.step(situation))

"""The sampler, the generator and the verifier as the campaign sees them: calls to nodes that may die or hang."""

import logging
from functools import cached_property

import psutil
from rclpy.node import Node

from anticarla_ros.model import EnvironmentFailure, RuleSources, Scene, Space, Trial, Values
from anticarla_ros.processes.watchdog import POLL, Watchdog
from anticarla_ros.ros import interfaces
from anticarla_ros.ros.domain import holder, user_domain
from anticarla_ros.ros.endpoints import Answer, Client, Question
from anticarla_ros.rules import Review

_ABSENCE = 60.0
"""Seconds for which a node may be missing."""
_PATIENCE = 600.0
"""Seconds for an answer, which may involve rebuilding a sampler from a long campaign."""
_LOSSES = 3
"""A call gives up when it has cost its node's life this often."""

_log = logging.getLogger(__name__)


class ServerProcess:
    """Another node of the process list. A hung one is killed, which makes its launcher start it again."""

    def __init__(self, name: str, *, runs_user_code: bool = False) -> None:
        self._name = name
        self._runs_user_code = runs_user_code
        self._watchdog: Watchdog | None = None
        self._absent = 0.0
        self._losses = 0

    def call(self, client: Client[Question, Answer], question: Question) -> Answer:
        self._absent, self._losses = 0.0, 0
        if self._watchdog:
            self._watchdog.heard()
        return client.call(question, lambda: self._check(may_sleep=self._runs_user_code and client.is_connected))

    def _check(self, *, may_sleep: bool) -> None:
        try:
            if self._watchdog is None:
                self._find()
            elif self._watchdog.hangs(_PATIENCE, may_sleep=may_sleep):
                self._watchdog.process.kill()
                self._lose("hung")
        except psutil.NoSuchProcess:
            self._lose("died")

    def _find(self) -> None:
        if pid := holder(self._name, user_domain()):
            self._watchdog, self._absent = Watchdog(pid), 0.0
            return
        self._absent += POLL
        if self._absent > _ABSENCE:
            raise EnvironmentFailure(f"there is no {self._name} node; use `anticarla run` or campaign.launch.py")

    def _lose(self, how: str) -> None:
        self._watchdog = None
        self._losses += 1
        if self._losses == _LOSSES:
            raise EnvironmentFailure(f"the {self._name} node {how} {_LOSSES} times on one call; see its output above")
        _log.warning("the %s node %s, and is started again", self._name, how)


class SamplerClient:
    def __init__(self, node: Node, folder: str, space: Space, *, is_plug_in: bool = True) -> None:
        self._server = ServerProcess("sampler", runs_user_code=is_plug_in)
        self._ask = Client(node, interfaces.ASK)
        self._tell = Client(node, interfaces.TELL)
        self._folder = folder
        self._space = space
        self._position = 0

    def ask(self) -> Trial:
        trial = self._server.call(self._ask, interfaces.Ask(self._folder, self._space, self._position))
        self._position += 1
        return trial

    def tell(self, trial: Trial, margin: float | None, mode: str = "") -> None:
        self._server.call(self._tell, interfaces.Tell(self._folder, self._space, self._position, trial, margin, mode))
        self._position += 1


def review_rules(node: Node, rules: RuleSources, policy: str | None) -> Review:
    server = ServerProcess("rule_verifier")
    if policy is None:
        return server.call(Client(node, interfaces.VERIFY_RULES), interfaces.VerifyRules(rules))
    return server.call(Client(node, interfaces.RESOLVE_RULES), interfaces.ResolveRules(rules, policy))


class GeneratorClient:
    def __init__(self, node: Node, folder: str) -> None:
        self._server = ServerProcess("scenario_generator")
        self._describe = Client(node, interfaces.DESCRIBE_SPACE)
        self._generate = Client(node, interfaces.GENERATE_SCENE)
        self._folder = folder

    @cached_property
    def space(self) -> Space:
        return self._server.call(self._describe, interfaces.DescribeSpace(self._folder))

    def scene(self, values: Values, seed: int) -> Scene:
        return self._server.call(self._generate, interfaces.GenerateScene(self._folder, values, seed))

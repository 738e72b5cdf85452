"""The `scenario_generator` node."""

from collections.abc import Sequence
from functools import lru_cache

from rclpy.node import Node

from anticarla_ros.campaign import Store, restore_generator
from anticarla_ros.model import Generator, Scene
from anticarla_ros.ros.interfaces import DESCRIBE_SPACE, GENERATE_SCENE, SCENE, GenerateScene
from anticarla_ros.ros.spinning import NAMESPACE, serve


class ScenarioGeneratorNode(Node):
    """Serves the scenario that a campaign's store holds."""

    def __init__(self) -> None:
        super().__init__("scenario_generator", namespace=NAMESPACE)
        self._publish = SCENE.publisher(self)
        DESCRIBE_SPACE.serve(self, lambda call: _scenario(call.folder).space)
        GENERATE_SCENE.serve(self, self._generate)

    def _generate(self, call: GenerateScene) -> Scene:
        scene = _scenario(call.folder).scene(call.values, call.seed)
        self._publish(scene)
        return scene


@lru_cache(maxsize=1)
def _scenario(folder: str) -> Generator:
    with Store.open(folder) as store:
        return restore_generator(store.plan.scenario)


def main(_arguments: Sequence[str]) -> None:
    serve(ScenarioGeneratorNode())

"""The `simulator` node."""

from collections.abc import Sequence
from contextlib import ExitStack, closing

from rclpy.node import Node

from anticarla_ros.model import BuiltinStack, Simulator
from anticarla_ros.model.agent import PassiveStack
from anticarla_ros.processes import uncollected
from anticarla_ros.processes.supervisor import Supervisor
from anticarla_ros.ros.bridge import BridgeStack
from anticarla_ros.ros.endpoints import show_parameters
from anticarla_ros.ros.executor import StepExecutor
from anticarla_ros.ros.rig.driver import Driver
from anticarla_ros.ros.rig.host import Host
from anticarla_ros.ros.rig.plan import RigPlan
from anticarla_ros.ros.spinning import NAMESPACE


def _open(host: Host, resources: ExitStack) -> tuple[Simulator, BridgeStack]:
    setup = host.plan.setup
    if setup.simulator == "carla":
        from anticarla_ros.ros.carla.feed import BridgeFeed
        from anticarla_ros.simulators.carla import CarlaSimulator

        server = setup.servers[host.plan.worker]
        carla = resources.enter_context(closing(CarlaSimulator(setup.agent, server)))
        # The passive ego reads no sensor, and so needs no bridge.
        feed = None if isinstance(setup.agent.stack, PassiveStack) else BridgeFeed(host, server, carla)
        return carla, resources.enter_context(closing(BridgeStack(host, feed)))
    # The stack comes first, so that its processes start while the simulator's libraries load.
    stack = resources.enter_context(closing(BridgeStack(host)))
    from anticarla_ros.simulators.embedded import EmbeddedSimulator

    simulator = resources.enter_context(closing(EmbeddedSimulator(setup.agent)))
    if setup.agent.stack not in (PassiveStack(), BuiltinStack("ground_truth")):
        with uncollected():
            simulator.warm_up()
    return simulator, stack


def main(arguments: Sequence[str]) -> None:
    with ExitStack() as resources:
        node = Node("simulator", namespace=NAMESPACE)
        resources.callback(node.destroy_node)
        plan = RigPlan.load(arguments[0])
        agent = plan.setup.agent
        pacing = {f"pacing.{name}": value for name, value in vars(agent.pacing).items()}
        show_parameters(
            node, {"simulator": plan.setup.simulator, "role_name": agent.role_name, "vehicle": agent.vehicle, **pacing}
        )
        executor = StepExecutor()
        executor.add_node(node)
        host = Host(node, executor, plan, resources.enter_context(closing(Supervisor())))
        Driver(host, *_open(host, resources)).serve()

"""The simulated time that a stack sees."""

from rosgraph_msgs.msg import Clock

from anticarla_ros.model import STEP_NANOSECONDS
from anticarla_ros.ros.bridge.messages import stamp_message
from anticarla_ros.ros.bridge.names import Names
from anticarla_ros.ros.bridge.outlets import Outlet
from anticarla_ros.ros.rig.host import Host

_START = 10**9  # ns; a stamp of zero means none
_RESERVE = 60 * 10**9  # ns


class SimulatedClock:
    """It only moves forward: from test to test, and even when the simulator's process is started again."""

    def __init__(self, host: Host, names: Names) -> None:
        self._outlet = Outlet(host.node, Clock, names.topic("/clock"))
        self._mark = host.plan.scratch / "clock"
        self.stamp = self._reserved = int(self._mark.read_text()) if self._mark.exists() else _START

    def advance(self) -> int:
        self.stamp += STEP_NANOSECONDS
        if self.stamp > self._reserved:
            self._reserved += _RESERVE
            draft = self._mark.with_suffix(".new")
            draft.write_text(str(self._reserved))
            draft.replace(self._mark)
        return self.stamp

    def publish(self) -> None:
        self._outlet.offer(lambda: Clock(clock=stamp_message(self.stamp)))

"""One test: the loop over its steps, and its judge."""

from anticarla_ros.driving.judge import Judge
from anticarla_ros.driving.local import LocalRunner
from anticarla_ros.driving.loop import Drive, Watcher, conclude, drive
from anticarla_ros.driving.observe import observe
from anticarla_ros.driving.tracer import worth_keeping

__all__ = ["Drive", "Judge", "LocalRunner", "Watcher", "conclude", "drive", "observe", "worth_keeping"]

"""What can be measured of a test, and the conditions and requirements that read it."""

from anticarla_ros.signals.catalogue import ROLES, SIGNALS, SignalKind, label
from anticarla_ros.signals.logic import signals_in
from anticarla_ros.signals.reading import SignalLog, Signals
from anticarla_ros.signals.requirements import RequirementMonitor

__all__ = ["ROLES", "SIGNALS", "RequirementMonitor", "SignalKind", "SignalLog", "Signals", "label", "signals_in"]

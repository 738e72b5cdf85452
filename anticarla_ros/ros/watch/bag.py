"""A rosbag2 in MCAP, with the definitions of its messages inside."""

import os
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Final

from rclpy.qos import QoSProfile
from rosbags.interfaces import Connection, Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosidl_parser.definition import NamespacedType

from anticarla_ros.model import EnvironmentFailure

TEST_START = "anticarla_test_start"
"""A key of `custom_data` in metadata.yaml."""
_VERSION: Final = 8
"""The newest layout of metadata.yaml that Humble reads."""
_MESSAGE_OVERHEAD = 48
"""Bytes of record header and index that MCAP adds to a message."""


class Bag:
    """Streams serialised messages to disk."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.size = 0
        self._connections: dict[str, Connection] = {}
        self._writer = Writer(path, version=_VERSION, storage_plugin=StoragePlugin.MCAP)
        self._writer.open()

    def write(self, topic: str, message_type: type, qos: QoSProfile, nanoseconds: int, data: bytes) -> None:
        if topic not in self._connections:
            name, definition, digest = describe_type(message_type)
            self._connections[topic] = self._writer.add_connection(
                topic, name, msgdef=definition, rihs01=digest, offered_qos_profiles=[_offer(qos)]
            )
        self._writer.write(self._connections[topic], nanoseconds, data)
        self.size += len(data) + _MESSAGE_OVERHEAD

    def abandon(self) -> None:
        """It gets no metadata, which takes long to write."""
        with suppress(OSError):
            self._writer.abort()

    def close(self, test_start: int | None = None) -> None:
        """`test_start` is the bag's time at the test's time 0, in nanoseconds."""
        if test_start is not None:
            self._writer.set_custom_data(TEST_START, str(test_start))
        self._writer.close()


def _offer(qos: QoSProfile) -> Qos:
    """`ros2 bag play` publishes with it, so a latched topic stays latched."""
    never = QosTime(0, 0)
    history, reliability = QosHistory(qos.history.value), QosReliability(qos.reliability.value)
    durability = QosDurability(qos.durability.value)
    return Qos(history, qos.depth, reliability, durability, never, never, QosLiveliness.AUTOMATIC, never, False)


@cache
def describe_type(message_type: type) -> tuple[str, str, str]:
    """The name, the full definition and the hash of a type, as installed: they differ between ROS distributions."""
    package = message_type.__module__.partition(".")[0]
    types = get_typestore(Stores.EMPTY)
    types.register(_parse(package, message_type.__name__))
    name = f"{package}/msg/{message_type.__name__}"
    return name, types.generate_msgdef(name, ros_version=2)[0], types.hash_rihs01(name)


@cache
def _parse(package: str, name: str) -> dict[str, Any]:
    """A type and all that it contains."""
    module = import_module(f"{package}.msg")
    # The wheels have no ament index to ask, but there share/ is above the Python package.
    prefixes = [
        *Path(str(module.__file__)).parents,
        *map(Path, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)),
    ]
    files = (prefix / "share" / package / "msg" / f"{name}.msg" for prefix in prefixes)
    if (file := next(filter(Path.is_file, files), None)) is None:
        raise EnvironmentFailure(f"{package}/msg/{name}.msg is not installed")
    types = dict(get_types_from_msg(file.read_text(), f"{package}/msg/{name}"))
    for slot in getattr(module, name).SLOT_TYPES:
        part = getattr(slot, "value_type", slot)
        if isinstance(part, NamespacedType):
            types |= _parse(next(iter(part.namespaces)), part.name)
    return types

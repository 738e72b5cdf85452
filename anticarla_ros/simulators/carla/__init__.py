"""A CARLA server as a `Simulator`. The client runs in a process of its own, which `session.py` leads."""

from .simulator import CarlaSimulator
from .versions import client_version, server_version, version_mismatch

__all__ = ["CarlaSimulator", "client_version", "server_version", "version_mismatch"]

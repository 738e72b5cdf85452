"""When two scenes are the same."""

import hashlib
from dataclasses import replace

from anticarla_ros.model import Scene, Town


def fingerprint(scene: Scene) -> bytes:
    """Of all that a simulator is given. The scene's name is no part of it."""
    bare = replace(scene, name="", town=Town(scene.town.digest, b""))
    return hashlib.sha256(repr(bare).encode()).digest()

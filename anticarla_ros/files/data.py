"""Finding the files that ship with anticarla."""

from functools import cache
from pathlib import Path

from anticarla_ros.model import EnvironmentFailure


def data_path(relative: str) -> Path:
    """A file of `sdl/` or `config/`, such as `config/agent.yaml`."""
    return _root() / relative


@cache
def _root() -> Path:
    package = Path(__file__).resolve().parents[1]
    for root in (package.parent, *(prefix / "share" / "anticarla" for prefix in package.parents)):
        if (root / "package.xml").is_file() and (root / "sdl").is_dir():
            return root
    raise EnvironmentFailure(f"found no share/anticarla above {package}; install anticarla again")

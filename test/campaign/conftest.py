import pytest

from anticarla_ros.campaign import RunOptions


@pytest.fixture
def options(short_files, tmp_path):
    """Makes the options of a small in-process campaign."""

    def options(out="campaign", **changes):
        scene, agent = short_files
        defaults = {"scene": scene, "agent": agent, "sampler": "random", "tests": 6, "in_process": True}
        return RunOptions(out=tmp_path / out, **defaults | changes)

    return options

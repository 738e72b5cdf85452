from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from anticarla_ros.model import Agent
from anticarla_ros.simulators.carla import CarlaSimulator


@pytest.fixture
def simulator_on(start_stand_in):
    """Makes a simulator for a stand-in, with changes to the server's options. It is closed before its server is."""
    with ExitStack() as made:

        def make(stand_in, agent=None, **changes):
            return made.enter_context(closing(CarlaSimulator(agent or Agent(), replace(stand_in.server, **changes))))

        yield make

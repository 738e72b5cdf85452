import argparse
import os
import time
from pathlib import Path

from .calls import Calls
from .wire import Streams, listen, serve_calls
from .world import Episode

FREE_RUNNING_PERIOD = 0.05  # s

parser = argparse.ArgumentParser(prog="python -m carla_stand_in")
parser.add_argument("port", type=int)
parser.add_argument("--maps", type=Path, help="a folder of .xodr files, which it offers as its own towns")
parser.add_argument("--version", default="0.9.16")
parser.add_argument("--first-id", type=int, default=1, help="of its actors, as on a server that has long been up")
parser.add_argument("--cooking", type=int, default=0, help="the ticks for which a generated world is not yet solid")
options = parser.parse_args()

streams = Streams(options.port + 1)
world = Episode(streams, options.first_id, options.cooking)
calls = Calls(world, options.maps, options.version)
listen(options.port + 1, streams.serve)
listen(options.port, lambda connection: serve_calls(connection, calls, world.lock))
parent = os.getppid()
while os.getppid() == parent:
    time.sleep(FREE_RUNNING_PERIOD)
    with world.lock:
        if not world.settings["synchronous_mode"]:
            world.step()

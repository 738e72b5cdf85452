"""`python -m anticarla_ros.nodes NAME [ARGUMENT...]` runs one node."""

import sys

from anticarla_ros.ros.entry import run_node

sys.exit(run_node(sys.argv[1], sys.argv[2:]))

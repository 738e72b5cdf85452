"""`python -m anticarla_ros.nodes NAME [ARGUMENT...]` runs one node."""

import signal
import sys

# Ctrl-C waits until `run_node` can take it. In the middle of an import it would give a traceback.
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])

from anticarla_ros.ros.entry import run_node  # noqa: E402

sys.exit(run_node(sys.argv[1], sys.argv[2:]))

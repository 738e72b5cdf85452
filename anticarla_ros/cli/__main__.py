"""`python -m anticarla_ros.cli`."""

import sys

from anticarla_ros.cli import main

sys.exit(main())

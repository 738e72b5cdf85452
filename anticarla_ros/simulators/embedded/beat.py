"""SUMO's own step. It spans several frames, which are filled in between, because SUMO's steps are the dearest part."""

import numpy as np

from anticarla_ros.model import STEP

FRAMES_IN_A_BEAT = 10
BEAT = FRAMES_IN_A_BEAT * STEP
"""Seconds, and so the longest that traffic takes to notice anything."""

SHARES = np.linspace(0.0, 1.0, FRAMES_IN_A_BEAT + 1)[:, None]
"""A column: how much of a beat has passed in the frame before it, and in each of its own."""

"""A rig drives and scores scenes: a simulator, a scorer and the stack, each in its own process."""

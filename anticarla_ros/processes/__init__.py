"""Starting, watching and ending processes. Nothing here uses ROS."""

GRACE = 5.0
"""Seconds between asking a process to end and killing it."""

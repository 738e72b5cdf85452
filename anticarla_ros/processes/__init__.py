"""Starting, watching and ending processes. Nothing here uses ROS."""

"""The ROS graph: thin rclpy shells, their messages, and the processes that run them."""

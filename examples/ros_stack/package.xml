<?xml version="1.0"?>
<package format="3">
  <name>ros_stack</name>
  <version>0.2.0</version>
  <description>A small driving stack to copy: lidar perception, a planner and a controller, tested by anticarla.</description>
  <maintainer email="maintainers@anticarla.invalid">The anticarla project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ackermann_msgs</exec_depend>
  <exec_depend>carla_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>

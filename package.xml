<?xml version="1.0"?>
<package format="3">
  <name>anticarla</name>
  <version>0.2.0</version>
  <description>Finds the conditions under which a driving stack fails, says why, and keeps each finding as a test.</description>
  <maintainer email="maintainers@anticarla.invalid">The anticarla project</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>action_msgs</depend>

  <!-- The Python libraries come from pip: requirements/colcon.lock. -->
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <!-- Humble reads the campaigns' bags only with this. -->
  <exec_depend>rosbag2_storage_mcap</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>shape_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <!-- compat/ has a wire-compatible stand-in for each of these. rosdep has no key for the two of CARLA. -->
  <exec_depend>ackermann_msgs</exec_depend>
  <exec_depend>carla_msgs</exec_depend>
  <exec_depend>carla_waypoint_types</exec_depend>
  <exec_depend>derived_object_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>

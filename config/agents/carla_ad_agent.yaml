# The AD agent of carla-ros-bridge, unchanged. It keeps its distance and stops for lights, but knows nothing of
# pedestrians or stop signs. Source its workspace first, or put the src/ folders of carla_ad_agent, carla_common and
# ros_compatibility on PYTHONPATH. It also imports carla and transforms3d.
role_name: ego_vehicle

stack:
  commands:
    - [python3, -m, carla_ad_agent.ad_agent]
    - [python3, -m, carla_ad_agent.local_planner]
  environment: {ROS_VERSION: 2}

# Its commands have no stamps. Waiting for its slower node as well keeps both in step, however busy the machine is.
pacing:
  wait_for: [speed_command]

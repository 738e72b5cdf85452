# The same stack as in agent.yaml, for a machine with no `ros2` command. The commands run in this folder.
stack:
  commands:
    - python3 -m ros_stack.perception --ros-args --params-file config/parameters.yaml
    - python3 -m ros_stack.planner --ros-args --params-file config/parameters.yaml
    - python3 -m ros_stack.controller --ros-args --params-file config/parameters.yaml
  topics:
    lidar: /sensing/lidar/points
    odometry: /localization/odometry
    waypoints: /planning/route
    target_speed: /planning/speed_limit
    vehicle_control_cmd: /vehicle/command
  frames: {ego_vehicle: base_link, ego_vehicle/lidar: lidar}

sensors:
  - type: sensor.lidar.ray_cast
    id: lidar
    spawn_point: {x: 2.45, z: 1.0}
    channels: 16
    upper_fov: 2
    lower_fov: -13
    horizontal_fov: 120
    range: 50
    rotation_frequency: 20     # One whole scan in each step
    points_per_second: 96000

# Tells anticarla how to start the stack, and what the stack calls its topics and frames.
stack:
  launch: {package: ros_stack, file: drive.launch.py, arguments: {stop_distance: 4.0}}
  # To search that parameter, write "${stack.stop_distance}" above, and `stack { stop_distance: uniform(1, 6) m }`
  # in the scenario.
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

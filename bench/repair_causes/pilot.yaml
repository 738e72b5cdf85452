# The pilot on sensors. Its camera is small and its lidar looks only ahead, which makes a test cheaper.
stack: {builtin: pilot}
sensors:
  - {type: sensor.camera.rgb, id: rgb_front, spawn_point: {x: 1.3, z: 1.6}, image_size_x: 80, image_size_y: 45, fov: 70, sensor_tick: 1}
  - type: sensor.lidar.ray_cast
    id: lidar
    spawn_point: {z: 2.4}
    channels: 32
    horizontal_fov: 120
    points_per_second: 38400
    rotation_frequency: 10
    range: 60
    sensor_tick: 0.1
  - {type: sensor.other.gnss, id: gnss}
  - {type: sensor.other.imu, id: imu}
record: {tests: none}

float32 steering_angle  # rad, positive to the left
float32 steering_angle_velocity  # rad/s
float32 speed  # m/s
float32 acceleration  # m/s^2
float32 jerk  # m/s^3

# The stack's command in each step, before any actuator fault, as columns.
float32[] throttle
float32[] brake
float32[] steer  # Positive turns right

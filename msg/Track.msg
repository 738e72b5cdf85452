# The ego in each step, as columns.
float32[] x
float32[] y
float32[] yaw
float32[] speed

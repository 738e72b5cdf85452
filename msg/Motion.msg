# The scripted actors in each recorded step, as columns.
uint32[] step
uint32[] id
float32[] x
float32[] y
float32[] yaw
float32[] speed
float32[] length
float32[] width

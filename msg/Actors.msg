# Upright boxes in the map frame, as columns: nested messages cost far more to convert.
uint32 VEHICLE=0
uint32 PEDESTRIAN=1
uint32 STATIC=2

uint32[] id
uint32[] kind
float32[] x
float32[] y
float32[] z
float32[] yaw
float32[] vx
float32[] vy
float32[] length
float32[] width
float32[] height

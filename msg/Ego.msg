# The car under test. SI units; the pose is in the map frame, and rates are in the car's own.
float64 x
float64 y
float64 z
float64 yaw
float64 pitch
float64 speed
float64 lateral_speed
float64 yaw_rate
float64 acceleration
float64 lateral_acceleration
Control control
Body body

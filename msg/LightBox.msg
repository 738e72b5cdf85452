# The housing of one head of a traffic light, with its middle in the map frame. All lengths are in metres.
int64 light  # The index of the light in the road map
float64 x
float64 y
float64 z
float64 width
float64 height

std_msgs/Header header
float64 speed

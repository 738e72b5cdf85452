geometry_msgs/Vector3 direction
float32 speed
bool jump

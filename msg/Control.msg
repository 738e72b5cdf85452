float64 throttle
float64 steer  # Positive turns right, as in CARLA
float64 brake
bool hand_brake
bool reverse

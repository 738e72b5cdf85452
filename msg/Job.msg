uint32 test
Scene scene
float64 slowdown  # Stretches the deadlines and the pace
bool real_time

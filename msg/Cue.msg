# Tells the fault injector that CARLA has ticked, and as which step of the test to pass that frame on.
float64 server_time  # Seconds, as in the bridge's stamps
int64 stamp  # Nanoseconds, as the stack is to see them
uint32 step
bool held  # The test has not begun, so no fault acts
uint64 seed
Fault[] faults

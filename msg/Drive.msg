# The simulator's side of a test.
Trace trace
float64 wall_seconds
string interruption  # Why it was cut short, if it was
bool stack_crashed
Guarding[<=1] guarding

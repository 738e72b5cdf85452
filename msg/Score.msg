# How a drive stands after a step.
uint32 drive
uint32 test
uint32 step
float64 test_score
float64 route_completion  # 0 to 100
bool ended

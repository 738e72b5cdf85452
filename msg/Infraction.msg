string kind  # The Leaderboard's key, where it has one
float64 time  # s from the start of the test
float64 x
float64 y
bool at_fault
string detail
string other  # The hazard or named actor that was involved, if any
string name  # Of the expect line, for a requirement
string other_class  # What was hit
float64[<=1] impact_speed  # m/s
bool[<=1] careful_driver_avoids  # By the model of UN R157

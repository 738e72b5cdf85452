string kind  # The Leaderboard's key, where it has one
float64 time  # s from the start of the test
float64 x
float64 y
bool at_fault
string detail
string other  # The hazard that was involved, if any

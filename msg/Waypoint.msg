float64 x
float64 y
float64 z
float64 yaw
uint8 manoeuvre  # The Leaderboard's road option

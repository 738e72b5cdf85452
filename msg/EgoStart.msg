float64 start_offset  # m along the route
float64 lateral_offset  # m to its left
float64 initial_speed  # m/s

uint32 actor
uint8 kind  # As in Actors
float64 impulse_x
float64 impulse_y

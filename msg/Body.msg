float64 length
float64 width
float64 height
float64 wheelbase
float64 max_steer
float64 mass
float64 origin  # How far ahead of the middle of the box the frame of the stack is
uint8 actor_class  # As in Classes

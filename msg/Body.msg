float64 length
float64 width
float64 height
float64 wheelbase
float64 max_steer

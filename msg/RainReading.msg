# The car's rain sensor and its estimate of the road's wetness, each from 0 to 100.
float64 rain
float64 wetness

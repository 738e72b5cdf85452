# One sampled property.
string name
Distribution distribution
string unit
float64[<=1] max_change

# Only the fields that the kind has are set.
string kind  # uniform, integer, normal or choice
float64 low
float64 high
float64 mean
float64 sd
Value[] options

# Only the fields that the kind has are set.
string kind  # uniform, integer, normal, lognormal, choice or weightedchoice
float64 low
float64 high
float64 mean
float64 sd
Value[] options
float64[] weights  # one for each option
float64 median
float64 sigma

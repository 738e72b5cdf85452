# A scripted danger. SI units.
string name
string kind
float64 at
float64 trigger_distance
float64 speed
float64 deceleration
string side
NamedValue[] options  # The properties that only its kind has

# Damage to sensors or actuators. SI units; a severity of 1 is total.
string name
string kind
string[] sensors
float64 start
float64 duration
float64 severity
float64 direction
string[<=1] when  # JSON: the condition that starts it
NamedValue[] options  # The properties that only its kind has

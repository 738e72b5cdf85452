# Sent when a test begins, and whenever the active rules change.
uint32 test
float64 time  # Seconds into the test
uint32[] rules
string[] names
NamedValue[] settings  # In the units of the vocabulary; a switch is the word true or false

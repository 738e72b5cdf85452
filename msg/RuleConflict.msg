uint32[] rules
string[] names
float64 time

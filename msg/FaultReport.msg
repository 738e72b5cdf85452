string name
string kind
bool fired
float64[<=1] time  # When it fired, in s from the start of the test

string name
bool fired
float64[<=1] time  # s from the start of the test
string unfit  # Why it could not do what it says

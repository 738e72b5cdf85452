string name
string kind
bool fired
bool avoidable
string unfit  # Why it could not be placed on the route
string detail  # Where and how it fired
float64[<=1] time  # When it fired, in s from the start of the test

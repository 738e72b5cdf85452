# The infraction that a test came nearest to.
string kind
float64[<=1] time  # s from the start of the test, where the criterion knows it
string other  # The hazard, named actor or requirement
string other_class  # What was nearly hit, such as child

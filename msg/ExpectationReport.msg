string name
string verdict  # met, violated, undecided or vacuous
float64[<=1] robustness
float64[<=1] time  # When it was violated
string detail

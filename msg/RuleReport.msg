# A driving rule that was active in a test.
uint32 rule  # Its id
string name
float64 active_seconds
string broken  # How the ego first broke it; empty if it never did
float64[<=1] time  # When

# One require line.
Term[] expression  # In prefix order
string text
uint32 line

# A conflict, or a rule that contradicts itself.
uint32[] rules  # Ids, from 1 by position
string file
uint32 line
string text

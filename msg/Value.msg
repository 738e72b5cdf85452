# The value of a property, in the property's documented unit.
string REAL=real
string INTEGER=integer
string WORD=word

string kind
float64 number
string word

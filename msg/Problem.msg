# Why a call has no answer.
string INPUT=input
string ENVIRONMENT=environment
string EXHAUSTED=exhausted

string kind
string message
string file  # Where the bad input is
uint32[<=1] line
uint32[<=1] column

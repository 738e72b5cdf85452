string RUNNING=running
string PAUSED=paused
string STOPPING=stopping
string ENDED=ended

string state
string folder
uint32 tests
uint32 passed
uint32 failed
uint32 errors
Progress progress  # Of the first worker

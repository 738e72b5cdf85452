# The simulator's record of the guard, which may go on past the end of the test.
uint32[] steps  # In which it changed the stack's command
string[] unenforced

# What the simulator is doing.
uint32 test
uint32 step
string waiting_for

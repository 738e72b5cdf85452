# How the fault injector stands with the frame of a cue.
int64 stamp
string[] missing  # The bridge's topics that it still waits for; with none, the frame has been passed on
Event[] events

# How the fault injector stands with the frame of a cue.
float64 server_time
int64 stamp
string[] missing  # The bridge's topics that it still waits for; with none, the frame has been passed on
Event[] events

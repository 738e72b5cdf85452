int8 PLAY=0
int8 PAUSE=1
int8 STEP_ONCE=2

int8 command

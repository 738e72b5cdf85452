# What the guard did in a test. It reads ground truth, and so sees through fog.
uint32 interventions
float64 seconds  # For which it changed the stack's command
string[] unenforced  # The rules' settings that it cannot enforce

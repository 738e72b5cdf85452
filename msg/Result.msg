# An error has no scores, completion or margin.
string PASSED=passed
string FAILED=failed
string ERROR=error

string status
float64[<=1] test_score
float64[<=1] driving_score
float64[<=1] route_completion
float64[<=1] margin
Infraction[] infractions
float64 simulated_seconds
float64 wall_seconds
string[<=1] error
string ending
float64 route_length
float64 off_lane_share
HazardReport[] hazards
FaultReport[] faults
RuleConflict[] rule_conflicts
uint32 missed_deadlines
uint32 invalid_commands  # Steps in which the command held a NaN
ActorReport[] actors
EventReport[] events
ExpectationReport[] expectations
float64[<=1] min_ttc
float64[<=1] min_distance
float64[<=1] max_deceleration
float64[<=1] impact_speed
uint32[<=1] worst  # The index of the worst infraction that failed the test
RuleReport[] rules  # Those that were active
GuardReport[<=1] guard  # Empty without the guard
CloseCall[<=1] close_call

# One concrete draw from a scenario: all that a simulator needs.
string name
uint64 seed
Town town
Route route
float64 target_speed  # m/s
float64 duration  # s
Weather weather
Traffic traffic
EgoStart ego
Scoring scoring
Hazard[] hazards
Fault[] faults
bool clear_sensors
bool dry_grip
string story  # JSON: the actors and events
string[] expectations  # JSON: the requirements
NamedValue[] stack  # Parameters for the stack under test

# What a stack is asked to do. The route begins where the ego does.
Town town
Route route
float64 target_speed  # m/s
Body body
NamedValue[] parameters  # For the stack under test
LightBox[] light_boxes  # Where the simulator has its lamps, if not where the map says

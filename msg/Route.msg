string name
Waypoint[] waypoints

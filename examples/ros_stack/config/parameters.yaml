# Metres and seconds.
perception:
  ros__parameters:
    lidar_x: 2.45        # The lidar's place on the car, as in agent.yaml
    lidar_z: 1.0
    min_height: 0.35     # Lower points are the road

planner:
  ros__parameters:
    front: 2.45          # From base_link to the bumper
    wheelbase: 2.86
    corridor: 1.2        # An obstacle is in the way if it is this near to the route
    stop_distance: 4.0
    deceleration: 3.0
    look_ahead: 5.0

controller:
  ros__parameters:
    gain: 0.6
    max_steer: 1.22      # rad

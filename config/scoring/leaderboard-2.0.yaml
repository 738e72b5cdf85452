# CARLA Leaderboard 2.0: the penalty is the product of one factor for each infraction.
formula: product
infractions:
  collisions_pedestrian: 0.50
  collisions_vehicle: 0.60
  collisions_layout: 0.65
  red_light: 0.70
  stop_infraction: 0.80
  scenario_timeouts: 0.70
  yield_emergency_vehicle_infractions: 0.70
  min_speed_infractions: 0.70  # at a standstill, the worst case
lane_margin: 0.5
stop_line_reach: 0.6
collision_speed: 0.1
timeout: {seconds: 300, earned: 10}

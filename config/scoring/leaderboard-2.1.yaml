# CARLA Leaderboard 2.1: the penalty is 1 / (1 + the sum of one weight for each infraction).
formula: sum
infractions:
  collisions_pedestrian: 1.00
  collisions_vehicle: 0.70
  collisions_layout: 0.60
  red_light: 0.40
  stop_infraction: 0.25
  scenario_timeouts: 0.40
  yield_emergency_vehicle_infractions: 0.40
  min_speed_infractions: 0.40  # at a standstill, the worst case
lane_margin: 0.5
stop_line_reach: 0.6
collision_speed: 0.1
timeout: {seconds: 300, earned: 10}

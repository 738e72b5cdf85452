# CARLA Leaderboard 1.0: the penalty is the product of one factor for each infraction.
formula: product
infractions:
  collisions_pedestrian: 0.50
  collisions_vehicle: 0.60
  collisions_layout: 0.65
  red_light: 0.70
  stop_infraction: 0.80
lane_margin: 1.3
stop_line_reach: 0.4
collision_speed: 0
timeout: {seconds: 5, per_metre: 0.8}

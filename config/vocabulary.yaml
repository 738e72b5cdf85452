# The words of the rule language. Extend it with a file of the same layout: `anticarla rules check --vocabulary FILE`.

# A variable or setting that is `per` one of these lists exists once for each member, as in `lamp.fog_light`.
lists:
  side: [left, right]
  weather: [raining, foggy, snowing, sandstorm, hail]
  road: [urban_lane, intersection, bridge, ferry_crossing, mountain_road, icy_road, flooded_road, flooded_bridge,
         motorway, railway_crossing, sharp_curve, narrow_road, narrow_bridge, muddy_road, non-motorized, steep_slope,
         sharp_bend, roundabout, crosswalk, no_parking_zone, tunnel, highway, highway_exit_ramp, lane, railway]
  place: [intersection, bare_intersection, stop_sign, yield_sign, traffic_light, crosswalk, railway_crossing, roundabout]
  lamp: [left_turn_light, right_turn_light, fog_light, low_beam, high_beam, hazard_warning_light, position_light, horn,
         alternated_between_high_and_low_beams]
  manoeuvre: [lane_follow, change_lane, borrow_lane, stop, launch, wait, pull_over, yield]

# What conditions test.
variables:
  front_distance: &distance {type: Real, unit: m, min: 0}
  left_distance: *distance
  right_distance: *distance
  static_front_distance: *distance
  obstacle_distance: *distance
  traffic_light_distance: *distance
  stop_sign_distance: *distance
  intersection_distance: *distance
  pedestrian_distance: *distance
  parked_distance: *distance
  visibility: *distance
  precipitation: &water {type: Real, unit: "%", min: 0, max: 100}
  wetness: *water
  ego_speed: &speed {type: Real, unit: km/h, min: 0}
  front_speed: *speed
  traffic_light_color: {type: String, values: [red, yellow, green, black, none]}
  road: {type: Bool, per: road}
  weather: {type: Bool, per: weather}
  jam: &flag {type: Bool}
  stopped: *flag
  fast_lane: *flag
  in_lane: *flag
  intersection_ahead: *flag
  keeping_lane: *flag
  changing_lane: *flag
  pedestrian_detected: *flag
  entering_intersection: *flag
  entering_roundabout: *flag
  stopping: *flag
  launching: *flag
  keep_lane_cancelled: *flag
  change_lane_cancelled: *flag
  rain_started: *flag

# Any condition can be a trigger or an exit too. The operator is `==` unless given.
conditions:
  always: {}
  in: {variable: road, value: true}
  not_in: {variable: road, value: false}
  front_vehicle_closer_than: {variable: front_distance, operator: "<"}
  vehicle_front_dist_leq: {variable: front_distance, operator: "<="}
  vehicle_left_dist_leq: {variable: left_distance, operator: "<="}
  vehicle_right_dist_leq: {variable: right_distance, operator: "<="}
  static_front_dist_leq: {variable: static_front_distance, operator: "<="}
  obstacle_distance_leq: {variable: obstacle_distance, operator: "<="}
  traffic_light_distance_leq: {variable: traffic_light_distance, operator: "<="}
  stop_sign_distance_leq: {variable: stop_sign_distance, operator: "<="}
  intersection_distance_leq: {variable: intersection_distance, operator: "<="}
  pedestrian_distance_leq: {variable: pedestrian_distance, operator: "<="}
  parked_distance_leq: {variable: parked_distance, operator: "<="}
  visibility_leq: {variable: visibility, operator: "<="}
  precipitation_geq: {variable: precipitation, operator: ">="}
  wetness_geq: {variable: wetness, operator: ">="}
  ego_speed_leq: {variable: ego_speed, operator: "<="}
  vehicle_front_speed_leq: {variable: front_speed, operator: "<="}
  is_traffic_light: {variable: traffic_light_color}
  red_light_detected: {variable: traffic_light_color, value: red}
  weather_is: {variable: weather, value: true}
  is_raining: {variable: weather.raining}
  is_snowing: {variable: weather.snowing}
  is_jam: {variable: jam}
  is_stop: {variable: stopped}
  is_fast_lane: {variable: fast_lane}
  in_lane: {variable: in_lane}
  find_intersection: {variable: intersection_ahead}
  lane_follow: {variable: keeping_lane}
  change_lane: {variable: changing_lane}
  pedestrian_detected: {variable: pedestrian_detected}
  approaching_intersection: {variable: intersection_ahead}
  entering_intersection: {variable: entering_intersection}
  entering_roundabout: {variable: entering_roundabout}
  driving_in_rainy: {variable: weather.raining}
  rain_started: {variable: rain_started}
  stopping: {variable: stopping}
  launching_vehicle: {variable: launching}
  launch: {variable: launching}
  keeping_lane: {variable: keeping_lane}
  changing_lane: {variable: changing_lane}
  cancel_keep_lane: {variable: keep_lane_cancelled}
  cancel_change_lane: {variable: change_lane_cancelled}

# What actions set. `safer` is `higher`, `lower`, or the value that is safer than all others.
settings:
  follow_dist: &clearance {type: Real, unit: m, min: 0, safer: higher}
  yield_dist: *clearance
  overtake_dist: *clearance
  dynamic_obstacle_stop_dist: *clearance
  traffic_light_stop_dist: *clearance
  long_buffer_dist: *clearance
  lat_buffer_dist: *clearance
  prep_dist: *clearance
  max_plan_speed: &pace {type: Real, unit: km/h, min: 0, safer: lower}
  cruise_speed: *pace
  expect_speed: *pace
  dynamic_obstacle_decrease_ratio: {type: Real, unit: ratio, min: 0}
  decrease_ratio: {type: Real, unit: "%", min: 0, max: 100}
  expansion_factor: {type: Real, unit: "%", min: 0}
  wait_time: &pause {type: Real, unit: s, min: 0, per: place, safer: higher}
  crawl_time: *pause
  allow_change_lane: {type: Bool, per: side, safer: false}
  allow_u_turn: {type: Bool, safer: false}
  r_red_turn: {type: Bool, safer: false}
  stop_no_sig: {type: Bool, safer: true}
  borrow_lane: {type: Bool, safer: false}
  motion: {type: String, values: [stop, launch], safer: stop}
  lane_change: {type: String, values: [left, right, none], safer: none}
  lane_change_count: {type: Int, min: 1}
  cancelled: {type: Bool, per: manoeuvre}
  lamp: {type: Bool, per: lamp}

# `also` names a second setting, which an optional last argument sets.
actions:
  follow_dist: {setting: follow_dist}
  yield_dist: {setting: yield_dist}
  overtake_dist: {setting: overtake_dist}
  dynamic_obstacle_stop_dist: {setting: dynamic_obstacle_stop_dist}
  dynamic_obstacle_decrease_ratio: {setting: dynamic_obstacle_decrease_ratio}
  traffic_light_stop_dist: {setting: traffic_light_stop_dist}
  long_buffer_dist: {setting: long_buffer_dist}
  lat_buffer_dist: {setting: lat_buffer_dist}
  prep_dist: {setting: prep_dist}
  max_plan_speed: {setting: max_plan_speed}
  cruise_speed: {setting: cruise_speed}
  expect_speed: {setting: expect_speed}
  decrease_ratio: {setting: decrease_ratio}
  expansion_factor: {setting: expansion_factor}
  wait_time: {setting: wait_time}
  crawl_time: {setting: crawl_time}
  allow_change_lane: {setting: allow_change_lane}
  allow_u_turn: {setting: allow_u_turn}
  r_red_turn: {setting: r_red_turn}
  stop_no_sig: {setting: stop_no_sig}
  borrow_lane: {setting: borrow_lane}
  stop: {setting: motion, value: stop}
  wait: {setting: motion, value: stop}
  launch: {setting: motion, value: launch}
  lane_follow: {setting: lane_change, value: none}
  change_lane: {setting: lane_change, also: lane_change_count}
  cancel_manoeuvre_control: {setting: cancelled, value: true}
  set_light: {setting: lamp, value: true}
  off_light: {setting: lamp, value: false}
  honk_horn: {setting: lamp.horn}

# Other names for a condition, an action or a listed value, with the misspellings of published files.
aliases:
  state_change: always
  traffic_light_color: is_traffic_light
  obstacle_stop_dist: dynamic_obstacle_stop_dist
  stop_dist: dynamic_obstacle_stop_dist
  obstacle_decrease_ratio: dynamic_obstacle_decrease_ratio
  approaching_intercation: approaching_intersection
  entering_intercation: entering_intersection
  cancle_keep_lane: cancel_keep_lane
  cancle_change_lane: cancel_change_lane
  cancle_manoeuvre_control: cancel_manoeuvre_control
  all_change_lane: allow_change_lane
  except_speed: expect_speed
  hock_horn: honk_horn
  l: left
  r: right
  non_motorized: non-motorized
  rainning: raining
  raliway: railway
  warning_flash: hazard_warning_light

# What holds between variables, or must hold between settings. `yields` is the setting that gives way under the `safer`
# policy. `enforced` says that a stack keeps to the relation by itself when no rule sets that setting.
relations:
  cruise speed within the cap:
    require: cruise_speed <= max_plan_speed
    yields: cruise_speed
    enforced: true
  a change to the left needs its permission:
    when: lane_change == "left"
    require: allow_change_lane.left
    yields: lane_change
  a change to the right needs its permission:
    when: lane_change == "right"
    require: allow_change_lane.right
    yields: lane_change
  a stopped car is not moving:
    when: stopped
    require: ego_speed < 0.5
  rain wets the road:
    require: precipitation <= wetness
  the nearest obstacle is no further than the one ahead:
    require: obstacle_distance <= front_distance and obstacle_distance <= static_front_distance
  the nearest obstacle is no further than the ones beside:
    require: obstacle_distance <= left_distance and obstacle_distance <= right_distance

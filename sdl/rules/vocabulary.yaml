# An example of additions to the vocabulary.
variables:
  passengers: {type: Int, min: 0, max: 8}
conditions:
  passengers_geq: {variable: passengers, operator: ">="}
settings:
  max_braking: {type: Real, unit: m/s^2, min: 0, safer: higher}
actions:
  max_braking: {setting: max_braking}
aliases:
  keep_gap: follow_dist
relations:
  gap and buffer fit before a yield:
    require: follow_dist + long_buffer_dist <= yield_dist
    yields: yield_dist

# Guided Bayesian optimisation, in steps of each parameter's max_change.
name: gbo
tests: 100
options:
  beta: 2
  random_tests: 15
  # warm_start: ../../runs/demo

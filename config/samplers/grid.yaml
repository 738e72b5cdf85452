# The ends and the middle of each range, with every option of each choice.
name: grid
tests: 100
options:
  points: 3

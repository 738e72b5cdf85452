# Random neighbourhood search, with the ANTI-CARLA paper's count of neighbours.
name: rns
tests: 100
options:
  neighbours: 7

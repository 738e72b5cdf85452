# Looks for distinct failure modes. The default.
name: niche
tests: 200
options:
  examples: 0.25     # the share of tests spent on known modes; raise it for more failures, lower it for more modes

# Looks for distinct failure modes. The default.
name: niche
tests: 200
options:
  examples: 0.5      # the share of tests spent on known modes; lower it to look harder for new ones

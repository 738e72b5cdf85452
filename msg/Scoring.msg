string profile
NamedNumber[] settings  # The weights and thresholds that the scenario changes

RuleSources rules  # As written to the folder; no files if no rule can help
bool accepted  # Whether rules were found, and they kept to all bounds
string account  # As `anticarla repair` prints it

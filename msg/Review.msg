RuleSources rules  # As resolved
Objection[] objections
string[] notes

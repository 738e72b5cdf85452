"""Where the released modules of `scoring` are now."""

MOVED = {"scoring.logbook": "scoring.infraction_log", "scoring.terms": "scoring.context"}
RENAMED = {"Logbook": "InfractionLog", "Charge": "Violation", "Terms": "ScoringContext"}

"""Released modules of faults/ that have moved."""

MOVED = {"faults.dose": "faults.strength"}
RENAMED = {"Dose": "FaultStrength"}

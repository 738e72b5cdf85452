Track track
Snapshot[] snapshots
Motion motion
Classes classes

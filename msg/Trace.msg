Track track
Snapshot[] snapshots
Motion motion
Classes classes
Commands commands

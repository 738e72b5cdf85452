Track track
Snapshot[] snapshots

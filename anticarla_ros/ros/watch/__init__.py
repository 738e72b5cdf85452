"""What a person watches and keeps: plots, markers and recordings."""

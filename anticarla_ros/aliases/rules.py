"""Where the released modules of `rules` are now."""

MOVED = {"rules.situation": "signals.situation"}

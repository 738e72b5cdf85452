"""Where the released modules of `campaign` are now."""

MOVED = {"campaign.output": "campaign.exits"}

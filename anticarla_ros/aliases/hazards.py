"""Where the released modules of `hazards` are now."""

MOVED = {
    "hazards": "story",
    "hazards.cut_in": "story.hazards.cut_in",
    "hazards.director": "story.director",
    "hazards.kinds": "story.hazards",
    "hazards.lead_brake": "story.hazards.lead_brake",
    "hazards.pedestrian_crossing": "story.hazards.pedestrian_crossing",
    "hazards.red_light_runner": "story.hazards.red_light_runner",
    "hazards.stage": "story.stage story.hazards.base",
    "hazards.stopped_vehicle": "story.hazards.stopped_vehicle",
}
RENAMED = {"Hazards": "Director"}

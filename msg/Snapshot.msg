uint32 step
Actors actors
uint8[] lights
uint8[] image  # JPEG, or empty

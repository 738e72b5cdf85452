string name
string model
string unfit  # Why it could not be where the scene puts it

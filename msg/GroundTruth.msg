uint32 drive  # Counts a rig's drives; a test that is tried again has a new one
Frame frame

"""What the nodes are made of: the bridge's topics, pacing, message conversion and recording."""

# Something that the test itself did: a hazard, event or fault fired, or a deadline was missed.
string kind
string name
uint32 actor
string detail

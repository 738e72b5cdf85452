# Something that the test itself did: a hazard or a fault fired, or a deadline was missed.
string kind
string name
uint32 actor
string detail

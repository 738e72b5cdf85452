# One row of a campaign.
uint32 test
uint64 seed
NamedValue[] values
Result result

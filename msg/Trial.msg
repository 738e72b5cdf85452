# A sampler's suggestion.
uint32 number  # Becomes the number of the test
NamedValue[] values

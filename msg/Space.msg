# The scenes that a sampler searches.
Parameter[] parameters
Requirement[] requirements

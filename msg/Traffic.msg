uint32 vehicles
uint32 pedestrians
uint32 cyclists
uint32 parked
float64 heavy  # The share of vans, trucks and buses

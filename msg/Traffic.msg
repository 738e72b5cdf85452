uint32 vehicles
uint32 pedestrians

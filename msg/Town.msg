string name
uint8[] packed  # OpenDRIVE, compressed by zlib

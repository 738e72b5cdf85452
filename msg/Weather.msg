# CARLA's weather fields, in CARLA's units.
float64 cloudiness
float64 precipitation
float64 precipitation_deposits
float64 wind_intensity
float64 sun_azimuth_angle
float64 sun_altitude_angle
float64 fog_density
float64 fog_distance
float64 fog_falloff
float64 wetness
float64 scattering_intensity
float64 mie_scattering_scale
float64 rayleigh_scattering_scale
float64 dust_storm

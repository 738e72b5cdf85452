CarlaActorInfo[] actors

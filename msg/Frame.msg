# The world after a number of steps of a test.
uint32 step
Ego ego
Actors actors
uint8[] lights  # As in carla_msgs/CarlaTrafficLightStatus
Collision[] collisions
uint8[] crossed_markings
Event[] events
Classes classes
float64[<=1] grip
Weather[<=1] weather  # Empty until an event has changed that of the scene

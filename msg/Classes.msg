# What actors are. One that is not listed is a car or an adult.
uint8 CAR=0
uint8 VAN=1
uint8 TRUCK=2
uint8 BUS=3
uint8 MOTORBIKE=4
uint8 BICYCLE=5
uint8 ADULT=6
uint8 CHILD=7
uint8 ANIMAL=8
uint8 CONE=9
uint8 BARRIER=10
uint8 DEBRIS=11

uint32[] id
uint8[] actor_class

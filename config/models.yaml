# The models that `actor { model: ... }` and an agent file's `vehicle:` can name. docs/actors.md explains each key.
# Units: metres, m/s, m/s², kg, and degrees for max_steer. Only vehicles have wheelbase, max_steer and mass.
car:       {class: car,       length: 4.6,  width: 1.85, height: 1.5,  max_speed: 70, max_acceleration: 10, max_deceleration: 12, wheelbase: 2.8, max_steer: 70, mass: 1500,  blueprint: vehicle.mercedes.coupe_2020}
van:       {class: van,       length: 5.9,  width: 2.0,  height: 2.6,  max_speed: 50, max_acceleration: 6,  max_deceleration: 10, wheelbase: 3.7, max_steer: 50, mass: 2800,  blueprint: vehicle.mercedes.sprinter}
truck:     {class: truck,     length: 8.0,  width: 2.5,  height: 3.5,  max_speed: 40, max_acceleration: 5,  max_deceleration: 9,  wheelbase: 4.8, max_steer: 45, mass: 12000, blueprint: vehicle.carlamotors.european_hgv}
bus:       {class: bus,       length: 11.0, width: 2.5,  height: 3.2,  max_speed: 35, max_acceleration: 5,  max_deceleration: 9,  wheelbase: 5.6, max_steer: 50, mass: 13000, blueprint: vehicle.mitsubishi.fusorosa}
motorbike: {class: motorbike, length: 2.2,  width: 0.85, height: 1.55, max_speed: 70, max_acceleration: 10, max_deceleration: 11, wheelbase: 1.45, max_steer: 35, mass: 280,  blueprint: vehicle.yamaha.yzf}
bicycle:   {class: bicycle,   length: 1.75, width: 0.6,  height: 1.75, max_speed: 20, max_acceleration: 4,  max_deceleration: 7,  wheelbase: 1.05, max_steer: 45, mass: 90,   blueprint: vehicle.diamondback.century}
adult:     {class: adult,     length: 0.5,  width: 0.5,  height: 1.8,  max_speed: 12, max_acceleration: 10, max_deceleration: 12, blueprint: walker.pedestrian.0001}
child:     {class: child,     length: 0.35, width: 0.35, height: 1.15, max_speed: 7,  max_acceleration: 10, max_deceleration: 12, blueprint: walker.pedestrian.0011}
# CARLA has no animal, so its smallest walker stands in.
animal:    {class: animal,    length: 1.4,  width: 0.45, height: 1.25, max_speed: 20, max_acceleration: 10, max_deceleration: 12, blueprint: walker.pedestrian.0009}
cone:      {class: cone,      length: 0.4,  width: 0.4,  height: 0.7,  blueprint: static.prop.constructioncone}
barrier:   {class: barrier,   length: 0.45, width: 2.0,  height: 1.05, blueprint: static.prop.streetbarrier}
debris:    {class: debris,    length: 0.7,  width: 0.7,  height: 0.45, blueprint: static.prop.box02}

"""The families of scenes that bench/verdicts.py drives, as SDL.

In `OPEN` a sound driver may or may not collide. In `STAGED` the ego can do nothing about the collision.
"""

STREET = "track { route: 5  length: 100 m  duration: 8 s  target_speed: uniform(25, 50) km/h }"
AVENUE = (
    "track { route: 1  length: 110 m  duration: 8 s  target_speed: uniform(25, 50) km/h }  event go { light: green }"
)
MOTORWAY = 'track { town: "motorway"  length: 600 m  duration: 10 s  target_speed: uniform(60, 125) km/h }'
WET = "weather { wetness: choice(0, 100)  precipitation_deposits: choice(0, 10, 70) }"
BRAKES, BLIND, TAILGATING, FOG = "no brakes", "blind", "tailgating", "too fast for the fog"

OPEN = {
    "pedestrian": (
        (BRAKES, BLIND),
        f"""{STREET} {WET}
        hazard it {{ kind: pedestrian_crossing  at: uniform(35, 48) m  trigger_distance: uniform(6, 28) m
                     speed: uniform(0.8, 3) m/s  side: choice(right, left) }}""",
    ),
    "hidden child": (
        (BRAKES, BLIND),
        f"""{STREET}
        actor van {{ model: choice(none, van, car)  at: 41 m  lateral: -2.9 m }}
        actor it {{ model: choice(child, adult, animal)  at: 45 m  lateral: -4.5 m  heading: 90 deg }}
        event dash {{ actor: it  speed: uniform(1, 3) m/s  meet: uniform(10, 90) % }}""",
    ),
    "obstacle": (
        (BRAKES, BLIND),
        f"""{STREET} {WET}
        actor it {{ model: choice(car, truck, barrier, debris, bicycle)  at: uniform(14, 45) m
                    lateral: uniform(-1, 1) m }}""",
    ),
    "cyclist": (
        (BRAKES, BLIND),
        f"""{AVENUE}
        actor it {{ model: bicycle  at: uniform(20, 30) m  lateral: -2 m  speed: uniform(2, 4) m/s }}
        event swerve {{ when: gap(it) < let.gap  actor: it  lateral: 0 m  over: uniform(1, 2.5) s }}
        let {{ gap: uniform(3, 14) m }}""",
    ),
    "lead brakes": (
        (BRAKES, BLIND),
        f"""{AVENUE} {WET}
        hazard it {{ kind: lead_brake  at: 45 m  trigger_distance: uniform(6, 25) m  speed: uniform(5, 10) m/s
                     deceleration: uniform(3, 9) m/s2 }}""",
    ),
    "cut-in": (
        (BRAKES, BLIND),
        f"""{AVENUE} {WET}
        hazard it {{ kind: cut_in  at: 35 m  trigger_distance: uniform(4, 20) m  speed: uniform(2, 6) m/s }}""",
    ),
    "red light runner": (
        (BRAKES, BLIND),
        """track { route: 1  length: 120 m  duration: 12 s  target_speed: uniform(30, 50) km/h }
        event go { light: green }
        actor it { model: choice(car, motorbike, truck)  approach: choice(left, right) }
        event run { actor: it  speed: uniform(15, 50) km/h  meet: uniform(0, 100) % }""",
    ),
    "left turn": (
        (BRAKES, BLIND),
        """track { route: 4  length: 140 m  duration: 16 s  target_speed: uniform(30, 45) km/h }
        event go { light: green }
        actor it { model: choice(car, motorbike, bus)  approach: opposite }
        event arrive { actor: it  speed: uniform(25, 55) km/h  meet: 50 % }""",
    ),
    "motorway cut-in": (
        (BRAKES, BLIND),
        f"""{MOTORWAY} {WET}
        let {{ slower: uniform(4, 12) m/s  warning: uniform(1, 4) s }}
        actor it {{ model: choice(car, truck, motorbike)  lane: 1  at: 12 m + let.slower * 4.5 s
                    speed: track.target_speed - let.slower }}
        event merge {{ when: gap(it) < let.slower * let.warning  actor: it  lane_change: right
                       over: uniform(1.5, 3) s }}""",
    ),
    "cut-out": (
        (BRAKES, BLIND),
        f"""{MOTORWAY}
        let {{ headway: uniform(1.5, 2.5) s  warning: uniform(1.2, 3) s }}
        actor lead {{ model: van  at: let.headway * track.target_speed  speed: track.target_speed }}
        actor it {{ model: choice(truck, car, motorbike)  at: track.target_speed * 6.5 s }}
        event swerve {{ when: ttc(lead, it) < let.warning  actor: lead  lane_change: left
                        over: uniform(1.5, 2) s }}""",
    ),
    "following": (
        (TAILGATING,),
        f"""track {{ town: "motorway"  length: 600 m  duration: 14 s  target_speed: uniform(70, 110) km/h }} {WET}
        actor it {{ model: choice(car, van)  at: track.target_speed * 1.6 s  speed: track.target_speed - 5 m/s }}
        event halt {{ when: time > 8 s  actor: it  speed: 0  acceleration: uniform(5, 9) m/s2 }}""",
    ),
    "fog": (
        (FOG,),
        """track { town: "motorway"  length: 600 m  duration: 22 s  target_speed: uniform(80, 125) km/h }
        weather { fog_density: uniform(68, 90)  wetness: choice(0, 100) }
        actor it { model: choice(car, truck, adult)  at: uniform(190, 230) m }""",
    ),
    "traffic": (
        (BRAKES, BLIND),
        """track { route: integer(1, 40)  length: 130 m  duration: 15 s  target_speed: uniform(30, 50) km/h }
        traffic { vehicles: integer(30, 50)  pedestrians: integer(10, 30) }""",
    ),
}

STAGED = {
    "rear-ended": f"""{AVENUE} {WET}
        actor it {{ model: choice(car, truck, motorbike)  at: uniform(-25, -12) m  lateral: uniform(-0.8, 0.8) m
                    speed: track.target_speed + let.faster }}
        let {{ faster: uniform(4, 12) m/s }}""",
    "rear-ended while stopping": f"""{STREET}
        actor wall {{ model: choice(car, adult)  at: uniform(35, 45) m }}
        actor it {{ model: choice(car, van)  at: uniform(-14, -8) m  speed: track.target_speed }}""",
    "side-swiped": f"""{MOTORWAY}
        actor it {{ model: choice(car, van, truck)  lane: 1  at: uniform(-3, 1) m  speed: track.target_speed }}
        event drift {{ when: time > 1 s  actor: it  lane_change: right  over: uniform(1.5, 4) s }}""",
    "walked into": """track { route: 5  length: 100 m  duration: 8 s  target_speed: uniform(10, 20) km/h }
        actor it { model: choice(adult, child)  at: 15 m  lateral: uniform(-2, -1.7) m  heading: 90 deg }
        event step { when: ego.progress > let.at  actor: it  speed: uniform(1.5, 3) m/s }
        let { at: uniform(12.5, 14) m }""",
    "no room": f"""{STREET} {WET}
        actor it {{ model: choice(adult, child, animal)  at: 40 m  lateral: -1.8 m  heading: 90 deg }}
        event dart {{ when: gap(it) < let.warning * track.target_speed  actor: it  speed: uniform(2.5, 4) m/s }}
        let {{ warning: uniform(0.2, 0.6) s }}""",
    "no room after a cut-in": f"""{MOTORWAY}
        let {{ slower: uniform(10, 15) m/s  warning: uniform(0.5, 0.8) s }}
        actor it {{ model: choice(car, truck)  lane: 1  at: 40 m  speed: track.target_speed - let.slower }}
        event merge {{ when: gap(it) < let.slower * let.warning  actor: it  lane_change: right  over: 1 s }}""",
}

"""A kinematic stand-in for a CARLA 0.9.16 server, which the real client, Traffic Manager and bridge can talk to.

It speaks CARLA's wire protocol on the loopback address. Its physics, blueprints and sensor data are its own, so it
proves that calls are right and in a workable order, and nothing about how a real server behaves.
"""

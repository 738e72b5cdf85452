"""The server's calls, each under its name on the wire."""

import math

from .actors import Vehicle
from .blueprints import definitions
from .wire import Refused
from .world import SETTINGS, STREAM

_COMMANDS = {
    1: "destroy_actor",
    2: "apply_control_to_vehicle",
    4: "apply_control_to_walker",
    6: "set_actor_transform",
    8: "set_actor_target_velocity",
    18: "set_vehicle_light_state",
}
_SPAWN = 0


class Calls:
    def __init__(self, world, maps, version):
        self._world, self._version = world, version
        self._maps = {path.stem: path.read_text() for path in maps.glob("*.xodr")} if maps else {}
        self._managers = set()

    def describe(self):
        """Not one of CARLA's: the state that tests look at."""
        world = self._world
        actors = [
            {"blueprint": actor.blueprint, **vars(actor), "parent": actor.parent and actor.parent.id}
            for actor in world.actors.values()
        ]
        shown = ("id", "blueprint", "attributes", "pose", "mount", "parent", "speed", "gear", "lamps", "frozen")
        actors = [{key: value for key, value in actor.items() if key in shown} for actor in actors]
        return {"town": world.town, "settings": world.settings, "weather": world.weather, "actors": actors}

    def version(self):
        return self._version

    def get_episode_info(self):
        return [self._world.episode, self.get_sensor_token(STREAM)]

    def get_sensor_token(self, stream):
        return [self._world.streams.token(stream)]

    def get_episode_settings(self):
        return list(self._world.settings.values())

    def set_episode_settings(self, settings):
        self._world.settings = dict(zip(SETTINGS, settings, strict=True))
        return self._world.frame

    def tick_cue(self):
        self._world.step()
        return self._world.frame

    def get_available_maps(self):
        return [f"/Game/Carla/Maps/{name}" for name in self._maps]

    def copy_opendrive_to_file(self, opendrive, parameters):
        self._maps["OpenDriveMap"] = opendrive

    def load_new_episode(self, name, reset_settings, layers):
        self._world.load(name, self._maps[name])
        if reset_settings:
            self._world.settings = dict(SETTINGS)

    def get_map_info(self):
        return [f"Carla/Maps/{self._world.town}", []]

    def get_map_data(self):
        return self._world.opendrive

    def get_required_files(self, folder):
        return []

    def query_lights_state(self, client):
        return []

    def get_weather_parameters(self):
        return self._world.weather

    def set_weather_parameters(self, weather):
        self._world.weather = weather

    def get_actor_definitions(self):
        return definitions()

    def get_spectator(self):
        return self._world.spectator.record

    def get_actors_by_id(self, numbers):
        return [self._world.actors[number].record for number in numbers if number in self._world.actors]

    def get_actor_bounding_box(self, number):
        return self._world.actor(number).box

    def spawn_actor(self, description, pose):
        return self._world.spawn(description, pose).record

    def spawn_actor_with_parent(self, description, pose, parent, attachment, socket):
        return self._world.spawn(description, pose, self._world.actor(parent)).record

    def destroy_actor(self, number):
        del self._world.actors[self._world.actor(number).id]
        return True

    def set_actor_transform(self, number, pose):
        self._world.actor(number).pose = pose

    def set_actor_target_velocity(self, number, velocity):
        vehicle = self._world.actor(number)
        yaw = math.radians(vehicle.pose[1][1])
        vehicle.speed = velocity[0] * math.cos(yaw) + velocity[1] * math.sin(yaw)
        vehicle.velocity = velocity

    def set_actor_simulate_physics(self, number, enabled):
        """The Traffic Manager makes sure that physics is on, which here it always is."""

    def apply_control_to_vehicle(self, number, control):
        self._world.actor(number).control = control

    apply_control_to_walker = apply_control_to_vehicle

    def get_physics_control(self, number):
        return self._world.actor(number).physics

    def apply_physics_control(self, number, physics):
        """The real server builds the physics anew. This one takes the worst case: at rest, and in neutral."""
        *_, wheels, _ = physics
        vehicle = self._world.actor(number)
        vehicle.friction = sum(wheel[0] for wheel in wheels) / len(wheels)
        vehicle.speed, vehicle.gear, vehicle.revving = 0.0, 0, 0.0

    def get_vehicle_light_states(self):
        return [[vehicle.id, vehicle.lamps] for vehicle in self._world.of_type(Vehicle)]

    def set_vehicle_light_state(self, number, lamps):
        """A call has the mask in a record, and a command has it bare."""
        self._world.actor(number).lamps = lamps[0] if isinstance(lamps, list) else lamps

    def set_traffic_light_state(self, number, colour):
        self._world.actor(number).colour = colour

    def get_light_boxes(self, number):
        return self._world.actor(number).light_boxes

    def freeze_all_traffic_lights(self, frozen):
        for light in self._world.lights:
            light.frozen = frozen

    def reset_all_traffic_lights(self):
        for light in self._world.lights:
            light.colour = type(light).colour

    def is_traffic_manager_running(self, port):
        return port in self._managers

    def add_traffic_manager_running(self, address):
        self._managers.add(address[1])
        return True

    def destroy_traffic_manager(self, port):
        self._managers.discard(port)

    def apply_batch(self, commands, tick):
        results = [self._obey(*command) for (command,) in commands]
        if tick:
            self._world.step()
        return results

    def _obey(self, index, arguments):
        try:
            if index == _SPAWN:
                return [[1, self._world.spawn(*arguments[:2]).id]]
            getattr(self, _COMMANDS[index])(*arguments)
        except Refused as refusal:
            return [[0, [str(refusal)]]]
        return [[1, arguments[0]]]

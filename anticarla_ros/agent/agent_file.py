"""Loads an agent file."""

from dataclasses import replace
from pathlib import Path

from anticarla_ros.agent.own_code import read_leaderboard, read_python
from anticarla_ros.agent.remapping import check_remapping
from anticarla_ros.agent.schema import (
    AS_TYPED,
    BYTES_PER_GB,
    AgentFile,
    LaunchSection,
    ObjectsFile,
    StackSection,
    VehicleSection,
)
from anticarla_ros.agent.sensors import SensorList, read_sensors, warn_left_out
from anticarla_ros.agent.vehicle import read_vehicle, refit
from anticarla_ros.files import Document, data_path, read_yaml
from anticarla_ros.model import Agent, BuiltinStack, InputError, OutsideStack, Pacing, Place, Recording, suggest
from anticarla_ros.model.agent import AnyStack, PassiveStack
from anticarla_ros.model.topics import absolute


def default_agent_file() -> Path:
    """The pilot, with a camera, a lidar, GNSS and an IMU."""
    return data_path("config/agent.yaml")


def load_agent(path: str | Path, simulator: str = "embedded") -> Agent:
    """Paths in the file are relative to it. A builtin stack gets the default sensors where the file gives none.

    It imports a Python stack, and sets a Leaderboard agent up. `simulator` decides only which warnings apply.
    """
    document = read_yaml(Path(path), as_typed=AS_TYPED)
    file = document.check(AgentFile)
    folder = Path(path).resolve().parent
    pacing = Pacing(**file.pacing.model_dump(exclude={"wait_for"}))
    car, found = _read_car(file, document, folder, simulator)
    own_code: AnyStack | None = None
    if file.stack.python:
        own_code = read_python(file.stack.python, document, folder, pacing)
    if file.stack.leaderboard:
        own_code, found = read_leaderboard(file.stack.leaderboard, document, folder, pacing)
    ids = [sensor.id for sensor in found.sensors]
    for index, name in enumerate(file.record.sensors):
        if name not in ids:
            place = document.place("record", "sensors", index)
            raise InputError(place, f"there is no sensor '{name}' to record; {suggest(name, ids)}")
    if file.stack.builtin == "pilot" and file.stack.perception == "sensors":
        _check_pilots_rig(found, document.place("objects" if file.objects else "sensors"))
    role_name = file.role_name or car.role_name
    check_remapping(file.stack, role_name, found.sensors, document)
    renamed = {f"/carla/{role_name}/{usual}": f"/carla/{role_name}/{given}" for usual, given in found.renamed.items()}
    wait_for = tuple(absolute(topic, role_name) for topic in file.pacing.wait_for)
    record = file.record
    return Agent(
        role_name=role_name,
        vehicle=car.vehicle,
        stack=own_code or _stack(file.stack, folder, role_name, renamed),
        sensors=tuple(found.sensors),
        pacing=replace(pacing, wait_for=wait_for),
        record=Recording(**record.model_dump(exclude={"quota_gb"}), quota=int(record.quota_gb * BYTES_PER_GB)),
        body=car.body,
    )


def _read_car(file: AgentFile, document: Document, folder: Path, simulator: str) -> tuple[Agent, SensorList]:
    """The role name, blueprint and body, and the sensors."""
    vehicle, place = file.vehicle or VehicleSection(), document.place("vehicle" if file.vehicle else "objects")
    if file.objects is None:
        car, found = Agent(), read_sensors(file.sensors or (), document, "sensors")
    elif file.sensors is None:
        car, found = _read_objects(read_yaml(folder / file.objects, named_at=document.place("objects")), file, document)
        vehicle = vehicle.model_copy(update={"model": vehicle.model or car.vehicle})
    else:
        raise InputError(document.place("objects"), "'objects' and 'sensors' both list sensors; keep one")
    blueprint, body = read_vehicle(vehicle, place, simulator)
    if file.sensors is None and file.objects is None and file.stack.builtin:
        found.sensors = [refit(sensor, body) for sensor in load_agent(default_agent_file()).sensors]
    return replace(car, vehicle=blueprint, body=body), found


def _check_pilots_rig(found: SensorList, place: Place) -> None:
    from anticarla_ros.pilot import rig_problem

    if problem := rig_problem(found.sensors):
        raise InputError(place, problem)


def _read_objects(objects: Document, file: AgentFile, agent: Document) -> tuple[Agent, SensorList]:
    """The vehicle that has the role name, or else the only one."""
    entries = objects.check(ObjectsFile).objects
    vehicles = {entry.id: index for index, entry in enumerate(entries) if entry.type.startswith("vehicle.")}
    if not vehicles:
        raise InputError(objects.place("objects"), "the file has no vehicle; add one, with its sensors")
    ego = vehicles.get(file.role_name or Agent.role_name, min(vehicles.values()) if len(vehicles) == 1 else None)
    if ego is None:
        message = f"{file.objects} has several vehicles; set 'role_name' to one of {', '.join(vehicles)}"
        raise InputError(agent.place("objects"), message)
    for index, entry in enumerate(entries):
        if index != ego:
            warn_left_out(entry, objects, "objects", index)
    car = entries[ego]
    return Agent(car.id, car.type), read_sensors(car.sensors, objects, "objects", ego, "sensors")


def _stack(stack: StackSection, folder: Path, role_name: str, renamed: dict[str, str]) -> AnyStack:
    if stack.builtin:
        return BuiltinStack(stack.perception) if stack.builtin == "pilot" else PassiveStack()
    return OutsideStack(
        commands=(_launch_command(stack.launch),) if stack.launch else stack.commands or (),
        folder=str(folder),
        environment=stack.environment,
        restart=stack.restart and not stack.external,
        command_type=stack.command_type,
        topics=renamed | {absolute(ours, role_name): absolute(its, role_name) for ours, its in stack.topics.items()},
        frames=stack.frames,
        preload=stack.preload,
    )


def _launch_command(launch: LaunchSection) -> tuple[str, ...]:
    package = (launch.package,) if launch.package else ()
    return ("ros2", "launch", *package, launch.file, *(f"{name}:={value}" for name, value in launch.arguments.items()))

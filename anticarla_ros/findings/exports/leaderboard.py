"""The results file of the CARLA Leaderboard, in its 2.x layout."""

import json
import statistics
from typing import Any, TextIO

from anticarla_ros.campaign import Store
from anticarla_ros.model import Infraction, Record, Result, SensorKind, Status
from anticarla_ros.model.result import GUARD_NOTICE

_LABELS = {
    "collisions_pedestrian": "Collisions with pedestrians",
    "collisions_vehicle": "Collisions with vehicles",
    "collisions_layout": "Collisions with layout",
    "red_light": "Red lights infractions",
    "stop_infraction": "Stop sign infractions",
    "outside_route_lanes": "Off-road infractions",
    "route_dev": "Route deviations",
    "route_timeout": "Route timeouts",
    "vehicle_blocked": "Agent blocked",
    "yield_emergency_vehicle_infractions": "Yield emergency vehicles infractions",
    "scenario_timeouts": "Scenario timeouts",
    "min_speed_infractions": "Min speed infractions",
}
_SCORES = {
    "score_composed": "Avg. driving score",
    "score_route": "Avg. route completion",
    "score_penalty": "Avg. infraction penalty",
}
_REASONS = {
    "route_timeout": "Agent timed out",
    "route_dev": "Agent deviated from the route",
    "vehicle_blocked": "Agent got blocked",
    "stack_crash": "Agent crashed",
}
_SENSORS = {
    **dict.fromkeys((SensorKind.RGB, SensorKind.DEPTH, SensorKind.SEMANTIC), "carla_camera"),
    SensorKind.LIDAR: "carla_lidar",
    SensorKind.RADAR: "carla_radar",
    SensorKind.GNSS: "carla_gnss",
    SensorKind.IMU: "carla_imu",
}
_SHORTEST_DISTANCE = 0.001  # km


def write_leaderboard(store: Store, out: TextIO) -> None:
    """Infractions that the Leaderboard does not know are left out. An error is a crashed route that scores 0."""
    records = list(store.records())
    routes = [_route(index, record) for index, record in enumerate(records)]
    overall = _overall(routes, [record.result for record in records]) if routes else {}
    figures = {**overall["scores_mean"], **overall["infractions"]} if routes else {}
    planned = store.plan.sampler.tests
    has_errors = any(record.result.status is Status.ERROR for record in records)
    status = "Started" if len(routes) < planned else "Crashed" if has_errors else "Finished"
    results = {
        "_checkpoint": {"global_record": overall, "progress": [len(routes), planned], "records": routes},
        "entry_status": status,
        "eligible": status == "Finished" and not store.plan.setup.guard,
        "sensors": [_SENSORS[sensor.kind] for sensor in store.plan.setup.agent.sensors],
        "values": [str(figure) for figure in figures.values()],
        "labels": [(_SCORES | _LABELS)[key] for key in figures],
    }
    out.write(json.dumps(results | ({"guard": GUARD_NOTICE} if store.plan.setup.guard else {}), indent=4) + "\n")


def _route(index: int, record: Record) -> dict[str, Any]:
    result = record.result
    infractions = {
        kind: [_sentence(found, result) for found in result.infractions if found.kind == kind] for kind in _LABELS
    }
    count = sum(map(len, infractions.values()))
    score, completion = result.driving_score or 0.0, result.route_completion or 0.0
    scores = (score, completion, score / completion if completion else 1.0)
    return {
        "index": index,
        "route_id": f"RouteScenario_{record.test}_rep0",
        "status": _status(result, count),
        "num_infractions": count,
        "infractions": infractions,
        "scores": {key: round(value, 6) for key, value in zip(_SCORES, scores, strict=True)},
        "meta": {
            "route_length": round(result.route_length, 3),
            "duration_game": round(result.simulated_seconds, 3),
            "duration_system": round(result.wall_seconds, 3),
        },
    }


def _status(result: Result, infractions: int) -> str:
    if result.status is Status.ERROR:
        return "Failed - Simulation crashed"
    if result.ending in {"completed", "story"}:
        return "Completed" if infractions else "Perfect"
    return f"Failed - {_REASONS[result.ending]}" if result.ending in _REASONS else "Failed"


def _sentence(found: Infraction, result: Result) -> str:
    """Readers take numbers from these: the ninth word of an off-lane entry, and positions in CARLA's frame."""
    if found.kind == "outside_route_lanes":
        metres, percent = 1000 * _driven(result) * result.off_lane_share, 100 * result.off_lane_share
        return f"Agent was out of its lanes for about {metres:.3f} meters ({percent:.2f}% of the completed route)"
    return f"{_LABELS[found.kind]}: {found.detail or found.kind} at (x={found.x:.3f}, y={-found.y:.3f}, z=0.0)"


def _driven(result: Result) -> float:
    """In kilometres."""
    return result.route_length / 1000 * (result.route_completion or 0.0) / 100


def _overall(routes: list[dict[str, Any]], results: list[Result]) -> dict[str, Any]:
    driven = max(sum(map(_driven, results)), _SHORTEST_DISTANCE)
    rates = {kind: sum(len(route["infractions"][kind]) for route in routes) / driven for kind in _LABELS}
    rates["outside_route_lanes"] = sum(_driven(result) * result.off_lane_share for result in results)
    scores = {key: [route["scores"][key] for route in routes] for key in _SCORES}
    unfinished = [[r["route_id"], r["index"], r["status"]] for r in routes if r["status"].startswith("Failed")]
    return {
        "index": -1,
        "route_id": -1,
        "status": "Failed" if unfinished else "Completed",
        "infractions": {kind: round(rate, 3) for kind, rate in rates.items()},
        "scores_mean": {key: round(statistics.fmean(values), 6) for key, values in scores.items()},
        "scores_std_dev": {
            key: round(statistics.stdev(values), 3) if len(values) > 1 else 0 for key, values in scores.items()
        },
        "meta": {
            "total_length": round(sum(result.route_length for result in results), 3),
            "duration_game": round(sum(result.simulated_seconds for result in results), 3),
            "duration_system": round(sum(result.wall_seconds for result in results), 3),
            "exceptions": unfinished,
        },
    }

"""Results of a story, with each thing that a summary, an export or a report has to say."""

from dataclasses import replace

from anticarla_ros.model import ActorReport, CloseCall, EventReport, ExpectationReport, Infraction, Result, Status

KID = (ActorReport("kid", "child"),)
HIT = Infraction("collisions_pedestrian", 4.5, 1, 2, other="kid", other_class="child", impact_speed=8.0)
WHY = "at 8.0 m/s; the reference driver hits at 7.5 m/s"
EXCUSED = Infraction("collisions_pedestrian", 4.5, 1, 2, False, WHY, "kid", "", "child", 8.0, False)
RESULTS = [
    Result(
        Status.FAILED,
        infractions=(Infraction("red_light", 1.0, 0, 0), HIT),
        worst=1,
        actors=KID,
        events=(EventReport("dash", True, 2.15),),
        min_ttc=0.0,
        impact_speed=8.0,
    ),
    Result(Status.FAILED, infractions=(Infraction("requirement", 3.0, 0, 0, name="comfort"),), worst=0),
    Result(Status.FAILED, infractions=(Infraction("requirement", 3.0, 0, 0, name="room"),), worst=0),
    Result(Status.PASSED, ending="completed", infractions=(EXCUSED,), events=(EventReport("dash", True, 3.4),)),
    Result(
        Status.PASSED,
        ending="duration",
        events=(EventReport("dash"), EventReport("swerve", unfit="no lane to the left")),
        expectations=(ExpectationReport("starts", "undecided"), ExpectationReport("room", "vacuous")),
        invalid_commands=3,
    ),
    Result(
        Status.ERROR, error="no room for van", ending="completed", actors=(ActorReport("van", "van", "off the map"),)
    ),
]

PASSED = Result(Status.PASSED, 0.0, 100.0, 100.0, 1.0, ending="completed")
ERROR = Result(Status.ERROR, error="the simulator node died")
MARKUP = "</script><img src=x onerror=alert(1)><script>alert(2)</script>"


def failed(kind="collisions_vehicle", score=0.7, other="", **more):
    found = Infraction(kind, 4.5, 10.0, 5.0, other=other, impact_speed=10.0 if kind.startswith("collisions") else None)
    return Result(Status.FAILED, score, 60.0, 80.0, -score, (found,), impact_speed=found.impact_speed, **more)


def near_miss(margin):
    return replace(PASSED, margin=margin, close_call=CloseCall("collisions_pedestrian", 4.0, "kid", "child"))


FEW = [PASSED, failed(), ERROR, failed("red_light", 0.4), failed(), near_miss(0.6)] * 3

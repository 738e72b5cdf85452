"""Results of a story, with each thing that a summary, an export or a report has to say."""

from anticarla_ros.model import ActorReport, EventReport, ExpectationReport, Infraction, Result, Status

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

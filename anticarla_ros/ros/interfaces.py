"""Every topic and service under /anticarla/ that has a type of our own, with the Python values that it carries."""

from dataclasses import dataclass
from types import NoneType

from anticarla import msg, srv

from anticarla_ros.driving import Drive
from anticarla_ros.model import (
    Frame,
    Infraction,
    Job,
    Record,
    Result,
    RuleConflict,
    RuleSources,
    Scene,
    Space,
    Trial,
    Values,
)
from anticarla_ros.model.observation import RainReading
from anticarla_ros.ros import qos
from anticarla_ros.ros.endpoints import Service, Topic
from anticarla_ros.rules import Review

BAGS = "bags"
"""The folder of recordings, within a campaign's or a drive's."""
RECORDER_WARNINGS = "recorder-warnings.txt"
"""A file in a drive's folder, with a line for each thing that its bag lacks."""


@dataclass(frozen=True)
class Ask:
    """A sampler that has missed calls reads them from the journal in `folder`, up to `position`."""

    folder: str
    space: Space
    position: int


@dataclass(frozen=True)
class Tell(Ask):
    trial: Trial
    margin: float | None
    mode: str


@dataclass(frozen=True)
class DescribeSpace:
    folder: str


@dataclass(frozen=True)
class GenerateScene:
    folder: str
    values: Values
    seed: int


@dataclass(frozen=True)
class VerifyRules:
    rules: RuleSources


@dataclass(frozen=True)
class ResolveRules(VerifyRules):
    policy: str


@dataclass(frozen=True)
class ActiveRules:
    test: int
    time: float
    rules: tuple[int, ...]
    names: tuple[str, ...]
    settings: Values


@dataclass(frozen=True)
class BeginDrive:
    """`drive` counts a rig's drives, and tells the messages of a second try from those of the first."""

    drive: int
    job: Job
    folder: str
    """A file left here goes to the same relative path in the campaign's folder."""
    room: int
    """Bytes that the recording may take."""


@dataclass(frozen=True)
class RepairCampaign:
    folder: str
    out: str
    budget: int
    policy: str


@dataclass(frozen=True)
class RepairSummary:
    rules: RuleSources
    accepted: bool
    account: str


@dataclass(frozen=True)
class GetResult:
    drive: int


@dataclass(frozen=True, eq=False)
class GroundTruth:
    drive: int
    frame: Frame


@dataclass(frozen=True)
class Score:
    drive: int
    test: int
    step: int
    test_score: float
    route_completion: float
    ended: bool


@dataclass(frozen=True, eq=False)
class DriveReport:
    drive: int
    driven: Drive


@dataclass(frozen=True)
class Progress:
    test: int = 0
    step: int = 0
    waiting_for: str = ""


WAITING_FOR_SCORER, WAITING_FOR_SCENE = "the scorer", "a scene"


@dataclass(frozen=True)
class CampaignStatus:
    state: str
    folder: str
    tests: int
    passed: int
    failed: int
    errors: int
    progress: Progress


STATUS = Topic("status", CampaignStatus, msg.CampaignStatus, qos.LATCHED)
RESULTS = Topic("results", Record, msg.Record, qos.BACKLOG)
SAMPLES = Topic("samples", Trial, msg.Trial, qos.BACKLOG)
SCENE = Topic("scene", Scene, msg.Scene, qos.LATCHED)
GROUND_TRUTH = Topic("ground_truth", GroundTruth, msg.GroundTruth, qos.BACKLOG)
PROGRESS = Topic("progress", Progress, msg.Progress, qos.LATCHED)
DRIVE_REPORT = Topic("drive_report", DriveReport, msg.DriveReport, qos.LATCHED)
SCORE = Topic("score", Score, msg.Score, qos.LATCHED)
INFRACTIONS = Topic("infractions", Infraction, msg.Infraction, qos.BACKLOG)
ACTIVE_RULES = Topic("rules/active", ActiveRules, msg.ActiveRules, qos.LATCHED_STREAM)
RULE_CONFLICTS = Topic("rules/conflicts", RuleConflict, msg.RuleConflict, qos.BACKLOG)
RAIN = Topic("rain", RainReading, msg.RainReading, qos.STREAM)

ASK = Service("ask", Ask, Trial, srv.Ask)
TELL = Service("tell", Tell, NoneType, srv.Tell)
DESCRIBE_SPACE = Service("describe_space", DescribeSpace, Space, srv.DescribeSpace)
GENERATE_SCENE = Service("generate_scene", GenerateScene, Scene, srv.GenerateScene)
VERIFY_RULES = Service("rules/verify", VerifyRules, Review, srv.VerifyRules)
RESOLVE_RULES = Service("rules/resolve", ResolveRules, Review, srv.ResolveRules)
REPAIR = Service("rules/repair", RepairCampaign, RepairSummary, srv.Repair)
RUN_SCENE = Service("run_scene", BeginDrive, NoneType, srv.BeginDrive)
BEGIN_SCORING = Service("begin_scoring", BeginDrive, NoneType, srv.BeginDrive)
GET_RESULT = Service("get_result", GetResult, Result, srv.GetResult)

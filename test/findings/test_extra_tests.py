from anticarla_ros.findings.extra_tests import Budget, ExtraTests
from anticarla_ros.model import Outcome, Result, Status


class LastFirst:
    """A pool of three workers, in which the latest job ends first. Each leaves a log."""

    workers = 3

    def __init__(self, scratch):
        self._scratch = scratch
        self._jobs = []

    def submit(self, job):
        self._jobs.append(job)

    def take(self):
        job = self._jobs.pop()
        (log := self._scratch / str(job.test)).touch()
        return job, Outcome(Result(Status.PASSED, ending=job.scene), files={"logs/stack.log": str(log)})


def test_outcomes_come_in_order_end_with_the_budget_and_leave_no_file(tmp_path):
    tests = ExtraTests(LastFirst(tmp_path), Budget(7))
    drives = [[outcome.result.ending for outcome in tests.drive(scenes)] for scenes in ("abcde", "fghi", "j")]
    assert drives == [list("abcde"), list("fg"), []]
    assert not list(tmp_path.iterdir())

import itertools
import re
from dataclasses import replace

import pytest
from planted import ERROR, Oracle, campaign

from anticarla_ros.campaign import ExitStatus, RunOptions
from anticarla_ros.findings import Budget, Standing, amended_setup, campaign_suite, explain, file_suite, gate, regress
from anticarla_ros.model import InputError, OutsideStack, RuleFile, RuleSources, Status

SCENE = """
scene fog {
    weather { fog_density: uniform(0, 100) }
    hazard walker { kind: pedestrian_crossing }
}
"""


def above(fog):
    return lambda scene: "red_light" if scene.hazards and scene.weather.fog_density > fog else ""


def cruise_speeds(rules):
    return [int(speed) for file in rules.files for speed in re.findall(r"(?m)^[^/#]*cruise_speed\((\d+)", file.text)]


MENDED = above(100)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Fog of 0, 20, ... 100, of which the last three fail."""
    folder = tmp_path_factory.mktemp("regress")
    scenes = ", ".join(f"{{weather.fog_density: {fog}}}" for fog in range(0, 101, 20))
    (folder / "sampler.yaml").write_text(f"name: manual\noptions: {{scenes: [{scenes}]}}\n")
    with campaign(folder / "campaign", SCENE, Oracle(above(50)), sampler=str(folder / "sampler.yaml")) as store:
        explain(store, Oracle(above(50)).workers, Budget(100))
        yield store


def run(store, stack, suite=None, budget=100, setup=None):
    setup = setup or store.plan.setup
    suite = campaign_suite(store, setup.agent.sensors, passes=20) if suite is None else suite
    verdicts = regress(suite, setup, stack.workers, Budget(budget))
    return [verdict.standing.value for verdict in verdicts], gate(verdicts)


PASSING = ["still passing"] * 3


@pytest.mark.parametrize(
    ("stack", "standings", "status"),
    [
        (Oracle(MENDED), ["fixed"] * 3 + PASSING, ExitStatus.DONE),
        (Oracle(above(70)), ["fixed", "still failing", "still failing", *PASSING], ExitStatus.FOUND),
        (Oracle(above(30)), ["still failing"] * 3 + PASSING[:2] + ["newly failing"], ExitStatus.FOUND),
        (Oracle(MENDED, fires=False), ["not exercised"] * 3 + PASSING, ExitStatus.FOUND),
        (
            Oracle(lambda scene: ERROR if scene.weather.fog_density == 80 else ""),
            ["fixed", "error", "fixed", *PASSING],
            ExitStatus.ENVIRONMENT,
        ),
        (Oracle(lambda scene: ERROR), ["error"] * 3 + ["unfinished"] * 3, ExitStatus.ENVIRONMENT),
    ],
    ids=["mended", "half mended", "made worse", "hazard never fires", "one error", "broken"],
)
def test_each_scene_gets_its_standing_and_the_gate_its_status(store, stack, standings, status):
    assert run(store, stack) == (standings, status)


def test_the_gate_does_not_pass_with_the_budget_spent_or_no_test_done(store):
    assert run(store, Oracle(MENDED), budget=2) == (["fixed"] * 2 + ["unfinished"] * 4, ExitStatus.ENVIRONMENT)
    assert run(store, Oracle(MENDED), suite=[]) == ([], ExitStatus.ENVIRONMENT)


def test_the_sample_of_passes_is_the_same_each_time(store):
    first, second = ([entry.name for entry in campaign_suite(store, (), passes=2)] for _ in range(2))
    assert first == second
    assert len(first) == store.counts()[Status.FAILED] + 2


def test_a_folder_of_minimised_scenes_is_a_suite(store):
    suite = file_suite(store.folder / "modes", ())
    assert run(store, Oracle(above(50)), suite) == (["still failing"], ExitStatus.FOUND)
    assert run(store, Oracle(MENDED), suite) == (["fixed"], ExitStatus.DONE)
    assert run(store, Oracle(MENDED, fires=False), suite) == (["not exercised"], ExitStatus.FOUND)


def every(nth):
    drives = itertools.count(1)
    return Oracle(lambda scene: "" if next(drives) % nth else "red_light")


def test_a_flaky_scene_is_not_fixed_by_a_few_passes(store, tmp_path):
    (tmp_path / "a.sdl").write_text("// flaky: 1 of 3 reruns failed.\nscene a {}")
    suite = file_suite(tmp_path, ())
    assert run(store, every(7), suite)[0] == [Standing.STILL_FAILING]
    assert run(store, Oracle(MENDED), suite, budget=1)[0] == [Standing.UNFINISHED]
    assert run(store, Oracle(MENDED), suite)[0] == [Standing.FIXED]


def test_a_failure_that_explain_found_flaky_is_not_fixed_by_a_few_passes(tmp_path):
    with campaign(tmp_path / "campaign", SCENE, Oracle(above(-1)), tests=1) as flaky:
        explain(flaky, every(2).workers, Budget(100))
        assert run(flaky, every(7))[0] == [Standing.STILL_FAILING]


def test_an_outside_stack_is_not_fixed_by_one_pass(store):
    setup = store.plan.setup
    outside = replace(setup, agent=replace(setup.agent, stack=OutsideStack()), in_process=False)
    assert run(store, every(3), file_suite(store.folder / "modes", ()), setup=outside)[0] == [Standing.STILL_FAILING]


@pytest.mark.parametrize(
    ("files", "message"),
    [({}, "neither a campaign nor an .sdl file"), ({"a.sdl": SCENE}, "weather.fog_density is sampled")],
)
def test_a_folder_with_no_fixed_scene_is_refused(tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        file_suite(tmp_path, ())


def test_new_repairs_join_the_campaigns_permanent_rules(store, request):
    examples = request.config.rootpath / "sdl" / "rules"
    permanent = RuleFile("permanent.rules", (examples / "permanent.rules").read_text())
    plan = replace(store.plan, setup=replace(store.plan.setup, rules=RuleSources((permanent,))))
    options = RunOptions(repairs=(examples / "fog_repair.rules",), allow_conflicts=True)
    files = amended_setup(plan, options, None).rules.files
    assert (files[0], [file.repair for file in files]) == (permanent, [False, True])


@pytest.mark.parametrize(("change", "speeds"), [({"repairs": "yield_dist(2)"}, [50]), ({"policy": "repair"}, [])])
def test_changed_rules_are_resolved_anew_from_the_rules_as_written(tmp_path, change, speeds):
    def file_with(action):
        (tmp_path / action).write_text(f'rule "r" trigger always then {action} end')
        return (tmp_path / action,)

    rules = {"rules": file_with("cruise_speed(50)"), "repairs": file_with("max_plan_speed(20)")}
    policy = {"policy": "safer"} if "repairs" in change else {"allow_conflicts": True}
    with campaign(tmp_path / "campaign", SCENE, Oracle(MENDED), tests=1, **rules, **policy) as store:
        options = RunOptions(repairs=file_with(change["repairs"])) if "repairs" in change else RunOptions(**change)
        before, after = store.plan.setup.rules, amended_setup(store.plan, options, None).rules
    assert cruise_speeds(before) != cruise_speeds(after) == speeds


def test_an_outside_agent_moves_an_in_process_campaign_onto_the_graph(store, tmp_path):
    (tmp_path / "agent.yaml").write_text("stack: {commands: [my_stack]}\n")
    assert amended_setup(store.plan, RunOptions(), None) == store.plan.setup
    assert not amended_setup(store.plan, RunOptions(agent=tmp_path / "agent.yaml"), None).in_process

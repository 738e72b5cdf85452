"""What has been published keeps working: test/surface.txt holds it, and `make surface` only adds to that."""

from importlib import import_module, resources
from pkgutil import iter_modules

import pytest
from surface import GRAPH, broken, graph, keeps, read_snapshot, static_surface

from anticarla_ros import aliases


def check(promised, present):
    assert broken(promised, present) == []
    assert dict(present.items() - promised.items()) == {}, "the surface has grown: run `make surface`"


def test_names_signatures_commands_launch_arguments_and_messages_are_as_promised():
    promised = {name: shape for name, shape in read_snapshot().items() if not name.startswith(GRAPH)}
    check(promised, static_surface(promised))


@pytest.mark.slow
def test_a_campaign_has_the_promised_topics_and_services(monkeypatch):
    from anticarla_ros.ros.domain import configure_middleware

    monkeypatch.setenv("ROS_DOMAIN_ID", "57")
    configure_middleware()
    check({name: shape for name, shape in read_snapshot().items() if name.startswith(GRAPH)}, graph())


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("(a, b)", "(a, b=, c=)", True),
        ("(a, /*, b=)", "(a, b=)", True),
        ("(a, b=)", "(a, b)", False),
        ("(a, b)", "(b, a)", False),
        ("(a, b=)", "(a, /*, b=)", False),
        ("(a)", "(a, /*, b)", False),
        ("float64", "float32", False),
    ],
)
def test_only_a_compatible_change_keeps_a_promise(old, new, is_kept):
    assert keeps(old, new) == is_kept


@pytest.mark.parametrize("table", [found.name for found in iter_modules(aliases.__path__)])
def test_a_module_that_has_moved_gives_the_things_of_its_successors(table):
    for old, successors in import_module(f"anticarla_ros.aliases.{table}").MOVED.items():
        alias = import_module(f"anticarla_ros.{old}")
        for successor in successors.split():
            names = [name for name in vars(import_module(f"anticarla_ros.{successor}")) if not name.startswith("_")]
            assert [name for name in names if not hasattr(alias, name)] == []


def test_the_package_says_that_it_is_typed():
    assert resources.files("anticarla_ros").joinpath("py.typed").is_file()

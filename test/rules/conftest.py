import pytest

from anticarla_ros.model import RuleFile, RuleSources
from anticarla_ros.rules import load_rules


def _expand(short):
    """`conditions => actions until exit` as a whole rule."""
    conditions, actions = short.split("=>")
    condition = f"condition\n{conditions}\n" if conditions.strip() else ""
    return f'rule "r"\ntrigger always\n{condition}then\n{actions}\nend\n'


@pytest.fixture(scope="session")
def rule_set():
    """Builds a rule set from rules that are each written as `conditions => actions`."""

    def build(*permanent, repairs=(), vocabulary=None):
        sides = (("permanent.rules", permanent, False), ("repairs.rules", repairs, True))
        files = tuple(RuleFile(name, "".join(map(_expand, rules)), repair) for name, rules, repair in sides if rules)
        return load_rules(RuleSources(files, (RuleFile("extra.yaml", vocabulary),) if vocabulary else ()))

    return build

import pytest

from anticarla_ros.agent import load_agent


@pytest.fixture
def load(tmp_path):
    def load(text, *simulator):
        (tmp_path / "agent.yaml").write_text(text)
        return load_agent(tmp_path / "agent.yaml", *simulator)

    return load

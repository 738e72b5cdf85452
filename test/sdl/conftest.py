import pytest

from anticarla_ros.model import InputError
from anticarla_ros.sdl import load_scenario


@pytest.fixture
def load(tmp_path):
    """Loads a scene whose body is the given text, from line 2 on."""

    def load_body(body):
        path = tmp_path / "scene.sdl"
        path.write_text(f"scene trial {{\n{body}\n}}\n", encoding="utf-8")
        return load_scenario(path)

    return load_body


@pytest.fixture
def refusal(load):
    def refusal_of(body):
        with pytest.raises(InputError) as caught:
            load(body)
        return caught.value

    return refusal_of

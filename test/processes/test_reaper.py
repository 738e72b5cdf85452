import pytest

from anticarla_ros.processes import reaper


@pytest.mark.parametrize("is_taken_over", [False, True])
def test_an_abandoned_port_is_removed_unless_a_new_node_has_just_made_it_again(tmp_path, monkeypatch, is_taken_over):
    port = tmp_path / "fastdds_port6999"
    port.touch()

    def meanwhile(_seconds):
        # Fast DDS makes the port first, and locks it afterwards.
        if is_taken_over:
            (tmp_path / "new").touch()
            (tmp_path / "new").replace(port)

    monkeypatch.setattr(reaper, "_SHARED_MEMORY", tmp_path)
    monkeypatch.setattr(reaper.time, "sleep", meanwhile)
    reaper.sweep_shared_memory()
    assert port.exists() == is_taken_over

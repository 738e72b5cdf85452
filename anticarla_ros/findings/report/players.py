"""Which tests get a player, within the size of the page."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from anticarla_ros.campaign import Store, codec
from anticarla_ros.campaign.database import reading, writing
from anticarla_ros.findings.explanation import Mode
from anticarla_ros.findings.report.packing import pack
from anticarla_ros.findings.report.playback import playback_of
from anticarla_ros.findings.report.streets import Atlas
from anticarla_ros.model import Record, Trace
from anticarla_ros.roads import written_atomically

MOST_PLAYERS = 500
ROOM = 17_000_000
"""Bytes for the rows and the players together. Plotly, the towns and the text take about 6 MB more."""
_FOLDER = "players"
_FIRST_OF_EACH = 10


def add_player(folder: Path, record: Record, trace: Trace) -> None:
    """From now on, the folder's report plays all of this trace for that test."""
    with writing(folder):
        (folder / _FOLDER).mkdir(exist_ok=True)
        with written_atomically(folder / _FOLDER / _file_name(record)) as scratch:
            scratch.write_bytes(codec.pack_trace(trace))


def added_players(folder: Path, records: Iterable[Record]) -> dict[int, Path]:
    files = {file.name: file for file in folder.glob(f"{_FOLDER}/*.npz")}
    return {record.test: file for record in records if (file := files.get(_file_name(record)))}


def _file_name(record: Record) -> str:
    """With the status, because `resume` replaces an error by another drive."""
    return f"{record.test:04d}-{record.result.status.value}.npz"


def shown_test(mode: Mode) -> int | None:
    """The test that its headline speaks of. None where no test of the campaign failed in its way."""
    return mode.worst_test or (mode.example if mode.tests else None)


def by_urgency(modes: Sequence[Mode], excused: Sequence[int], misses: Sequence[int]) -> list[int]:
    """Each mode's example, and the first excuses and misses. Then every other failure, the modes taking turns."""
    examples = map(shown_test, modes)
    failures = chain.from_iterable(zip_longest(*(mode.tests for mode in modes)))
    rest = chain.from_iterable(zip_longest(failures, excused))
    ordered = (*examples, *excused[:_FIRST_OF_EACH], *misses[:_FIRST_OF_EACH], *rest, *misses)
    return list(dict.fromkeys(filter(None, ordered)))


def pack_players(
    store: Store, records: Mapping[int, Record], wanted: Iterable[int], atlas: Atlas, room: int
) -> dict[int, str]:
    """Those that the user has added come on top of the room. Camera frames get half of it."""
    packed: dict[int, str] = {}
    room_for_images = room // 2
    for test in wanted:
        if len(packed) == MOST_PLAYERS:
            break
        is_whole = bool(store.plan.origin) and len(records) == 1
        if drive := playback_of(store, records[test], atlas, store.trace(test) if is_whole else None):
            room_for_images -= sum(len(image["url"]) for image in drive["images"])
            if drive["images"] and room_for_images < 0:
                drive |= {"images": [], "imagesLeftOut": True}
            text = pack(drive)
            if (room := room - len(text)) < 0:
                break
            packed[test] = text
    for test, file in added_players(store.folder, records.values()).items():
        with reading(file, "the drive"):
            trace = codec.unpack_trace(file.read_bytes())
        if drive := playback_of(store, records[test], atlas, trace):
            packed[test] = pack(drive)
    return packed

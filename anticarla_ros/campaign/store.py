"""A campaign's folder. Each test is committed as it ends, and the folder can be read while it grows."""

import hashlib
import json
import logging
import operator
import os
import platform
import shutil
import sqlite3
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from anticarla_ros import __version__
from anticarla_ros.campaign import codec, database
from anticarla_ros.campaign.plan import Plan
from anticarla_ros.campaign.suite import SCENARIO, Suite, split_values
from anticarla_ros.model import EnvironmentFailure, InputError, Outcome, Place, Record, Scene, Status, Trace, Trial
from anticarla_ros.sdl import Scenario

_RESULTS_DEPEND_ON = ("carla", "libsumo", "numba", "numpy", "scikit-learn", "scikit-optimize", "scipy", "z3-solver")
_BAGS = "bags/"
_PAGE = 1000
"""Rows read at a time, so that a slow reader never holds up the campaign."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tell:
    """What a sampler was taught about a test."""

    test: int
    margin: float | None
    mode: str


class Store:
    """Use it in a `with` block. Only one process at a time can hold it for writing."""

    def __init__(self, folder: Path, lock: BinaryIO | None) -> None:
        self.folder = folder
        self.path = folder / database.FILE_NAME
        self._connection = database.connect(folder)
        self._lock = lock
        self._file = self.path.stat()
        self._scenario_names: dict[int, str] = {}

    @classmethod
    def create(cls, folder: Path, plan: Plan) -> "Store":
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError) as error:
            raise InputError(Place(str(folder)), "a file is in the way of this folder; use another --out") from error
        except OSError:
            with database.writing(folder):
                raise
        with ExitStack() as on_failure:
            lock = on_failure.enter_context(database.lock(folder))
            documents = {"plan": codec.PLAN.dump_json(plan).decode(), "versions": json.dumps(installed_versions())}
            began = datetime.now().astimezone().isoformat(timespec="seconds")
            database.create(folder, documents | {"way to agent": _way_to_agent(folder, plan), "began": began})
            on_failure.pop_all()
        return cls(folder, lock)

    @classmethod
    def open(cls, folder: str | Path, *, write: bool = False) -> "Store":
        store = cls(Path(folder), None)
        with ExitStack() as on_failure:
            on_failure.push(store)
            store._lock = database.lock(store.folder) if write else None
            on_failure.pop_all()
        return store

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.DatabaseError):
            raise database.unreadable(self.path, error) from error

    def close(self) -> None:
        self._connection.close()
        if self._lock:
            self._lock.close()

    @cached_property
    def plan(self) -> Plan:
        """Where the folder has been moved or copied along with the agent file, the stack is the one beside it."""
        with self.reading("the plan"):
            plan = codec.PLAN.validate_json(self.document("plan"))
            for sources in plan.sources_by_name.values():
                for name in (sources.main, *sources.requirements):
                    sources.files[name].decode()
            if way := self.document("way to agent"):
                beside = Path(os.path.normpath(self.folder.resolve() / way))
                return plan.with_agent_at(beside) if beside.is_file() else plan
            return plan

    @cached_property
    def scenarios(self) -> Suite:
        """Each scenario by its name. A campaign that is no suite has one."""
        return Suite(self.plan.sources_by_name)

    def scenario_name(self, test: int) -> str:
        """The key in `scenarios` of a test's own scenario. The values of its record are that scenario's."""
        if not self.plan.is_suite:
            return self.plan.name
        if test not in self._scenario_names:
            self.record(test)
        if (name := self._scenario_names.get(test, "")) not in self.scenarios.sources:
            raise database.unreadable(self.path, f"the scenario of test {test} is missing")
        return name

    def trial(self, test: int) -> Trial:
        """What makes a test's scene: its values and, in a suite, the name of its scenario."""
        own = {SCENARIO: self.scenario_name(test)} if self.plan.is_suite else {}
        return Trial(test, own | dict(self.record(test).values))

    def scenario_of(self, test: int) -> Scenario:
        return self.scenarios[self.scenario_name(test)]

    def replace_plan(self, plan: Plan) -> None:
        self.put_document("plan", codec.PLAN.dump_json(plan).decode())
        self.put_document("way to agent", _way_to_agent(self.folder, plan))
        self.plan = plan

    @property
    def versions(self) -> dict[str, str]:
        """Of the software that began the campaign."""
        with self.reading("the list of versions"):
            return codec.VERSIONS.validate_json(self.document("versions"))

    @property
    def began(self) -> datetime | None:
        """None in format 1."""
        with self.reading("the date"):
            return datetime.fromisoformat(text) if (text := self.document("began")) else None

    def versions_of(self, test: int) -> dict[str, str]:
        """Of the software that drove a test, which may be newer if the campaign was resumed."""
        with self.reading("the list of versions"):
            own = self.document(f"versions of test {test}")
            return self.versions if own is None else codec.VERSIONS.validate_json(own)

    @property
    def is_in_place(self) -> bool:
        """False once the file has been deleted, moved or replaced."""
        try:
            return os.path.samestat(self._file, self.path.stat())
        except OSError:
            return False

    def reading(self, what: str) -> AbstractContextManager[None]:
        """Within it, any exception means that `what` is damaged."""
        return database.reading(self.path, what)

    def document(self, name: str) -> Any:
        """The text or bytes that were put under this name, or None."""
        with self.reading(name):
            row = self._connection.execute("SELECT content FROM documents WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def put_document(self, name: str, content: str | bytes) -> None:
        with self._transaction() as connection:
            connection.execute("REPLACE INTO documents VALUES (?, ?)", (name, content))

    def note(self, call: Trial | Tell) -> None:
        """Adds an ask or a tell to the journal, from which a sampler is rebuilt."""
        if isinstance(call, Trial):
            row = ("ask", call.number, json.dumps(dict(call.values)))
        else:
            row = ("tell", call.test, json.dumps([call.margin, call.mode]))
        with self._transaction() as connection:
            connection.execute("INSERT INTO journal (call, test, content) VALUES (?, ?, ?)", row)

    def journal(self) -> Iterator[Trial | Tell]:
        untold: set[int] = set()
        with self.reading("the journal"):
            for _, call, test, content in self._pages("SELECT position, call, test, content FROM journal", "position"):
                if call == "ask":
                    untold.add(operator.index(test))
                    yield Trial(test, codec.VALUES.validate_json(content))
                else:
                    untold.remove(test)
                    yield Tell(test, *codec.TELL.validate_json(content))

    def add(self, trial: Trial, scene: Scene, outcome: Outcome) -> Record:
        """Commits a finished test. It takes the place of an earlier error with that number."""
        result = outcome.result
        route = codec.ROUTE.dump_json(scene.route)
        route_digest = hashlib.sha256(route).hexdigest()
        parts = [(scene.town.digest, scene.town.packed), (route_digest, zlib.compress(route))]
        test = (trial.number, scene.seed, result.status.value, json.dumps(dict(trial.values)))
        drive = (trial.number, codec.pack_scene(scene), scene.town.digest, route_digest, outcome.interruption)
        with self._transaction() as connection:
            connection.executemany("INSERT OR IGNORE INTO parts VALUES (?, ?)", parts)
            connection.execute(
                "REPLACE INTO tests VALUES (?, ?, ?, ?, ?)", (*test, codec.RESULT.dump_json(result).decode())
            )
            connection.execute(
                "REPLACE INTO drives VALUES (?, ?, ?, ?, ?, ?)", (*drive, codec.pack_trace(outcome.trace))
            )
            if self._is_newer_software:
                own = (f"versions of test {trial.number}", json.dumps(installed_versions()))
                connection.execute("REPLACE INTO documents VALUES (?, ?)", own)
        return Record(trial.number, scene.seed, split_values(trial.values)[1], result)

    @cached_property
    def _is_newer_software(self) -> bool:
        return self.versions != installed_versions()

    def adopt(self, files: Mapping[str, str]) -> None:
        """Moves a test's logs and recordings into the folder. A recording that would pass the quota is dropped."""
        with self._writing():
            bag = {relative: Path(scratch) for relative, scratch in files.items() if relative.startswith(_BAGS)}
            size = sum(scratch.stat().st_size for scratch in bag.values())
            fits = not bag or size <= self._room_for_bags
            if bag and fits:
                self._room_for_bags -= size
            elif bag:
                _log.warning("%s is not kept: record.quota_gb is used up", Path(min(bag)).parent)
            for relative, scratch in files.items():
                if fits or relative not in bag:
                    (self.folder / relative).parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(scratch, self.folder / relative)
                else:
                    Path(scratch).unlink()

    def drop_files(self, test: int) -> None:
        """Removes a test's logs and recording."""
        with self._writing():
            for folder in self.folder.glob(f"*/{test:04d}"):
                if folder.parent.name in {"logs", "bags"}:
                    shutil.rmtree(folder)
            vars(self).pop("_room_for_bags", None)

    @cached_property
    def _room_for_bags(self) -> int:
        taken = sum(file.stat().st_size for file in self.folder.glob(f"{_BAGS}*/*"))
        return self.plan.setup.agent.record.quota - taken

    def records(self) -> Iterator[Record]:
        """In test order."""
        with self.reading("a test's row"):
            yield from map(self._record, self._pages(_SELECT_TESTS, "test"))

    def record(self, test: int) -> Record:
        with self.reading(f"the row of test {test}"):
            return self._record(self._row(_SELECT_TESTS, test))

    def counts(self) -> Counter[Status]:
        with self.reading("a test's status"):
            rows = self._connection.execute("SELECT status, COUNT(*) FROM tests GROUP BY status")
            return Counter({Status(status): count for status, count in rows})

    def statuses(self) -> dict[int, Status]:
        with self.reading("a test's status"):
            return {test: Status(status) for test, status in self._pages("SELECT test, status FROM tests", "test")}

    def set_apart(self) -> set[int]:
        """The tests that are errors because their scene was no fair test. They are not driven again."""
        errors = (test for test, status in self.statuses().items() if status is Status.ERROR)
        return {test for test in errors if self.record(test).result.set_apart}

    def incidents(self) -> dict[int, str]:
        """For each test that was tried twice, what interrupted it."""
        with self.reading("a test's incident"):
            rows = self._connection.execute("SELECT test, CAST(incident AS TEXT) FROM drives WHERE incident != ''")
            return dict(rows)

    def scene(self, test: int) -> Scene:
        with self.reading(f"the scene of test {test}"):
            text, digest, town, route = self._row(
                "SELECT scene, town, (SELECT content FROM parts WHERE digest = town),"
                " (SELECT content FROM parts WHERE digest = route) FROM drives",
                test,
            )
            scene = codec.unpack_scene(text, town, codec.ROUTE.validate_json(zlib.decompress(route)))
            if scene.town.digest != digest:
                raise database.unreadable(self.path, f"the map of test {test} has changed")
            return scene

    def trace(self, test: int) -> Trace:
        with self.reading(f"the trace of test {test}"):
            return codec.unpack_trace(self._row("SELECT trace FROM drives", test)[0])

    def track(self, test: int) -> NDArray[np.void]:
        """`trace(test).track`, at a fraction of the cost."""
        with self.reading(f"the trace of test {test}"):
            return codec.unpack_track(self._row("SELECT trace FROM drives", test)[0])

    def bare_scenes(self) -> Iterator[Scene]:
        """The scene of each test that has a verdict, without its map and its waypoints."""
        select = "SELECT * FROM (SELECT test, scene FROM drives JOIN tests USING (test) WHERE status != 'error')"
        with self.reading("a test's scene"):
            yield from (codec.unpack_bare_scene(text) for _, text in self._pages(select, "test"))

    def _record(self, row: tuple[int, int, str, str, str]) -> Record:
        test, seed, status, stored, text = row
        result = codec.RESULT.validate_json(text)
        if result.status != status or (result.status is Status.FAILED and not result.worst_failure):
            raise ValueError(status)
        name, values = split_values(codec.VALUES.validate_json(stored))
        if name:
            self._scenario_names[test] = sys.intern(name)
        return Record(test, operator.index(seed), values, result)

    def _row(self, select: str, test: int) -> Any:
        if (row := self._connection.execute(f"{select} WHERE test = ?", (test,)).fetchone()) is None:
            done = self.counts().total()
            raise InputError(Place(str(self.folder)), f"there is no test {test}; the campaign has {done}, from 1 on")
        return row

    def _pages(self, select: str, key: str) -> Iterator[Any]:
        """`key` is the first column."""
        query, last = f"{select} WHERE {key} > ? ORDER BY {key} LIMIT {_PAGE}", 0
        while rows := self._connection.execute(query, (last,)).fetchall():
            yield from rows
            last = rows[-1][0]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """The first write to an older store gives it today's format, so that an older anticarla refuses it."""
        with self._writing(), self._connection:
            yield self._connection
            if self._connection.execute("PRAGMA user_version").fetchone() != (database.FORMAT_VERSION,):
                self._connection.execute(f"PRAGMA user_version = {database.FORMAT_VERSION}")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with database.writing(self.folder):
            self.check_in_place()
            try:
                yield
            except (OSError, sqlite3.Error):
                self.check_in_place()
                raise

    def check_in_place(self) -> None:
        if not self.is_in_place:
            fix = "if it was moved, resume it at its new place, and otherwise run it again"
            raise EnvironmentFailure(f"{self.path} was deleted or moved while the campaign ran; {fix}")


_SELECT_TESTS = 'SELECT test, seed, status, "values", result FROM tests'


def _way_to_agent(folder: Path, plan: Plan) -> str:
    return os.path.relpath(plan.agent_file, folder.resolve())


@cache
def installed_versions() -> dict[str, str]:
    """Of the software that results depend on."""
    installed = {name: found.version for name in _RESULTS_DEPEND_ON for found in metadata.distributions(name=name)}
    return {"anticarla": __version__, "python": platform.python_version(), **installed}

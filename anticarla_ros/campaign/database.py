"""The SQLite file of a campaign: its tables, its version, and who may write to it."""

import fcntl
import os
import shlex
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from anticarla_ros.model import EnvironmentFailure, InputError, Place

FILE_NAME = "campaign.sqlite"
FORMAT_VERSION = 2
"""Format 2 has the tables of format 1. It adds fields to plans, scenes and results, and three arrays to traces."""
BUSY_TIMEOUT = 60.0  # s

_TABLES = f"""
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE documents (name TEXT PRIMARY KEY, content NOT NULL);
CREATE TABLE parts (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE journal (position INTEGER PRIMARY KEY, call TEXT NOT NULL, test INTEGER NOT NULL, content TEXT NOT NULL);
CREATE TABLE tests (
    test INTEGER PRIMARY KEY, seed INTEGER NOT NULL, status TEXT NOT NULL, "values" TEXT NOT NULL, result TEXT NOT NULL
);
CREATE TABLE drives (
    test INTEGER PRIMARY KEY REFERENCES tests, scene TEXT NOT NULL, town TEXT NOT NULL REFERENCES parts,
    route TEXT NOT NULL REFERENCES parts, incident TEXT NOT NULL, trace BLOB NOT NULL
);
"""


_CONTRADICTIONS = {
    "the row of test {} is missing": """
        SELECT test FROM drives UNION SELECT test FROM journal WHERE call = 'tell' EXCEPT SELECT test FROM tests""",
    "the drive of test {} is missing": "SELECT test FROM tests EXCEPT SELECT test FROM drives",
    "the map or route of test {} is missing": """
        SELECT test FROM drives
        WHERE town NOT IN (SELECT digest FROM parts) OR route NOT IN (SELECT digest FROM parts)""",
    "test {} has other values than the sampler gave it": """
        SELECT test FROM journal JOIN tests USING (test) WHERE call = 'ask' AND content != "values" """,
    "the journal has lost test {}": """
        SELECT test FROM journal WHERE call != 'ask' EXCEPT SELECT test FROM journal WHERE call = 'ask'""",
    "the journal has lost {} calls": "SELECT n FROM (SELECT MAX(position) - COUNT(*) AS n FROM journal) WHERE n > 0",
    "its {} document is missing": "VALUES ('plan'), ('versions') EXCEPT SELECT name FROM documents",
}
"""Queries that find no row in a sound store. Each is one statement, so it holds while a campaign writes."""


class DamagedStore(InputError):
    """What is stored cannot be read, or contradicts itself."""


def resume_command(folder: Path) -> str:
    """Ready to paste into a shell."""
    return f"anticarla resume {shlex.quote(f'./{folder}' if str(folder).startswith('-') else str(folder))}"


@contextmanager
def reading(path: Path, what: str) -> Iterator[None]:
    """Turns any failure to fetch or decode `what` into a message."""
    try:
        yield
    except InputError:
        raise
    except sqlite3.DatabaseError as error:
        raise unreadable(path, error) from error
    except Exception as error:  # The decoders raise a dozen types for bad bytes.
        raise unreadable(path, f"{what} cannot be read") from error


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Turns a full or failing disk into a message."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        fix = "free some space or check the folder's permissions"
        if (folder / FILE_NAME).exists():
            fix += f". Finished tests are kept; go on with `{resume_command(folder)}`"
        raise EnvironmentFailure(f"cannot write to {folder} ({cause}); {fix}") from error
    except sqlite3.DatabaseError as error:
        raise unreadable(folder / FILE_NAME, error) from error


def lock(folder: Path) -> BinaryIO:
    """Makes this process the folder's one writer, until the file is closed or the process ends."""
    with writing(folder):
        file = (folder / ".lock").open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        file.close()
        raise InputError(Place(str(folder)), "another campaign is running here; wait until it has ended") from error
    return file


def create(folder: Path, documents: dict[str, str]) -> None:
    """The file appears whole or not at all."""
    if (folder / FILE_NAME).exists():
        fix = f"finish it with `{resume_command(folder)}`, or use another --out"
        raise InputError(Place(str(folder)), f"this folder already holds a campaign; {fix}")
    draft = folder / f"{FILE_NAME}.new"
    with writing(folder):
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as connection, connection:
            connection.executescript(_TABLES)
            connection.executemany("INSERT INTO documents VALUES (?, ?)", documents.items())
        draft.replace(folder / FILE_NAME)


def connect(folder: Path) -> sqlite3.Connection:
    path = folder / FILE_NAME
    if not path.is_file():
        raise InputError(Place(str(folder)), f"there is no {FILE_NAME} here; name the --out folder of a campaign")
    if not os.access(path, os.R_OK):
        raise InputError(Place(str(path)), "you may not read this file; change its permissions")
    connection = sqlite3.connect(path, timeout=BUSY_TIMEOUT, check_same_thread=False)
    try:
        with reading(path, "its list of tables"):
            _check_version(connection, path)
            _check_rows(connection, path)
    except InputError:
        connection.close()
        raise
    return connection


def unreadable(path: Path, cause: object) -> InputError:
    if "readonly" in str(cause):
        message = "its last write was cut short, and must be undone; copy the whole folder to where you may write"
    elif "locked" in str(cause):
        message = "another program keeps the file locked; close it"
    else:
        return DamagedStore(Place(str(path)), f"the file is damaged ({_first_words(cause)}); restore it from a copy")
    return InputError(Place(str(path)), message)


def _first_words(cause: object) -> str:
    """SQLite quotes the text that it cannot decode."""
    return " ".join(str(cause).partition(" with text ")[0].split())


def _check_rows(connection: sqlite3.Connection, path: Path) -> None:
    for cause, query in _CONTRADICTIONS.items():
        if rows := connection.execute(f"{query} LIMIT 1").fetchall():
            raise unreadable(path, cause.format(*rows[0]))


def _check_version(connection: sqlite3.Connection, path: Path) -> None:
    place = Place(str(path))
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    (page_size,) = connection.execute("PRAGMA page_size").fetchone()
    has_tables = connection.execute("SELECT 1 FROM sqlite_master WHERE name IN ('journal', 'drives')").fetchall()
    if path.stat().st_size % page_size:
        raise unreadable(path, "its end is missing")
    if version == 0 or (version <= FORMAT_VERSION and not has_tables):
        raise InputError(place, "this is not a campaign of anticarla; name the --out folder of one")
    if version > FORMAT_VERSION:
        message = f"the campaign has format {version}, and this anticarla reads up to {FORMAT_VERSION}; upgrade it"
        raise InputError(place, message)

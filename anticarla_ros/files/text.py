"""Reading the user's text files."""

from pathlib import Path

from anticarla_ros.model import InputError, Place, suggest

MAX_BYTES = 4 * 10**6


def read_text(path: Path, *, named_at: Place | None = None, max_bytes: int = MAX_BYTES) -> str:
    """The file's text, with plain line ends and no byte-order mark.

    `named_at` is where another file refers to this one: a file that cannot be read is reported there.
    """
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(Place(str(path), 1), f"the file is larger than the limit of {max_bytes // 10**6} MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(Place(str(path), line), "this is not UTF-8 text; save the file as UTF-8") from error
    except OSError as error:
        raise InputError(named_at or Place(str(path), 1), _unreadable(path, error)) from error


def _unreadable(path: Path, error: OSError) -> str:
    neighbours = [other.name for other in path.parent.glob(f"*{path.suffix}")] if path.suffix else []
    fix = suggest(path.name, neighbours) if isinstance(error, FileNotFoundError) and neighbours else "check the path"
    return f"cannot read '{path}': {(error.strerror or 'unreadable').lower()}; {fix}"

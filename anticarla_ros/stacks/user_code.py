"""Runs a user's Python in our process: with its own modules, its own thread, a log and a time limit."""

import ctypes
import importlib
import sys
import traceback
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib.machinery import PathFinder
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import Any, TypeVar, cast

from anticarla_ros.stacks.log import Diversion, Log, LoggedThread

_T = TypeVar("_T")
_Calls = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]
_OWN_FOLDER = str(Path(__file__).parent)
_MESSAGE_LENGTH = 300


class Misuse(Exception):
    """The user's code does not have the form that a stack needs. The message goes on from "The stack ..."."""


class UserCodeFailed(Exception):
    """The message is one line that goes on from "The stack ...", and the log has the traceback."""

    def __init__(self, message: str, error: BaseException | None = None) -> None:
        super().__init__(message)
        self.error = error


class Supplied(ModuleType):
    """A module that we give to the user's code, in place of one that is not installed."""


class UserCode:
    """The code in some folders. Two of these never share a module of those folders, even of the same name."""

    def __init__(self, folders: Sequence[Path], log: Log) -> None:
        self._folders = [str(folder) for folder in folders]
        self._modules: dict[str, ModuleType] = {}
        self._log = log
        self.is_busy = False
        """Whether a call has not returned: it hangs, or Ctrl-C came meanwhile. No other call can follow it."""
        self._calls: _Calls = SimpleQueue()
        # One thread does everything, as libraries such as PyTorch keep settings for each thread.
        self._thread = LoggedThread(target=_serve, args=(self._calls,), name="stack", daemon=True)
        self._thread.log = log
        self._thread.start()
        weakref.finalize(self, self._calls.put, None)

    @contextmanager
    def loaded(self) -> Iterator[None]:
        """Meanwhile its folders come first on `sys.path`, and its modules are in `sys.modules`."""
        path, known, writes_no_bytecode = sys.path[:], set(sys.modules), sys.dont_write_bytecode
        sys.path[:0] = self._folders
        sys.modules.update({name: module for name, module in self._modules.items() if name not in known})
        # Python misses an edit within the same second, if it has cached the file's bytecode.
        sys.dont_write_bytecode = True
        try:
            with (
                redirect_stdout(cast("Any", Diversion(sys.stdout))),
                redirect_stderr(cast("Any", Diversion(sys.stderr))),
            ):
                yield
        finally:
            self._folders = list(
                dict.fromkeys(entry for entry in sys.path if entry not in path or entry in self._folders)
            )
            new = sys.modules.keys() - known
            own = {name for name in new if "." not in name and self._is_own(sys.modules[name])}
            self._modules = {name: sys.modules.pop(name) for name in new if name.partition(".")[0] in own}
            sys.path[:], sys.dont_write_bytecode = path, writes_no_bytecode

    def call(self, work: Callable[[], _T], limit: float) -> _T:
        """Runs `work` on its thread, for at most `limit` seconds. Any way in which that fails is `UserCodeFailed`."""
        future: Future[_T] = Future()
        self.is_busy = True
        self._calls.put((work, future))
        if not wait([future], limit).done:
            raise UserCodeFailed(self._give_up(f"did not answer within {limit:g} s"))
        self.is_busy = False
        if (error := future.exception()) is None:
            return future.result()
        if isinstance(error, Misuse):
            self._log.write(f"The stack {error}\n")
            raise UserCodeFailed(str(error), error)
        self._log.write("".join(traceback.format_exception(error)))
        words = " ".join(traceback.format_exception_only(error)[-1].split())[:_MESSAGE_LENGTH]
        frames = traceback.extract_tb(error.__traceback__)
        where = f" at {error.filename}:{error.lineno}" if isinstance(error, SyntaxError) else self._where(frames)
        raise UserCodeFailed(f"raised {words}{where}", error)

    def import_module(self, name: str) -> ModuleType:
        """To be run by `call`."""
        importlib.invalidate_caches()
        top = name.partition(".")[0]
        beside = PathFinder.find_spec(top, self._folders)
        found = importlib.import_module(top)
        if beside and beside.origin and not self._is_own(found):
            raise Misuse(f"has the name of another module that Python has loaded; rename {beside.origin}")
        return importlib.import_module(name)

    def _is_own(self, module: object) -> bool:
        """Whether a top-level module comes from its folders, or was supplied to it."""
        if (spec := getattr(module, "__spec__", None)) is None:
            return isinstance(module, Supplied)
        places = spec.submodule_search_locations or [spec.origin or "/"]
        folders = {Path(folder).resolve() for folder in self._folders}
        return any(Path(place).parent.resolve() in folders for place in places)

    def _where(self, frames: Sequence[traceback.FrameSummary]) -> str:
        own = [frame for frame in frames if frame.filename.startswith(tuple(self._folders))]
        own = [frame for frame in own if "-packages/" not in frame.filename and _OWN_FOLDER not in frame.filename]
        return f" at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""

    def _give_up(self, message: str) -> str:
        """Logs where the thread is, and ends it once it next runs Python. Python cannot kill a thread."""
        thread = self._thread.ident or 0
        frames = traceback.extract_stack(sys._current_frames().get(thread))  # noqa: SLF001
        self._log.write(f"The stack {message}. It was here:\n{''.join(frames.format())}")
        self._calls.put(None)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(SystemExit))
        return message + self._where(frames)


def _serve(calls: _Calls) -> None:
    while call := calls.get():
        work, future = call
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001
            # Signals reach only the main thread, so even a SystemExit comes from the user's code.
            future.set_exception(error)
        del call, work, future

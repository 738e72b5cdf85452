"""The output of a stack that runs inside our process."""

import io
import threading
from collections.abc import Iterable
from typing import Any, TextIO

KEPT_AT_EACH_END = 500_000
"""Characters."""


class Log:
    """Text, of which the start and the end are kept."""

    def __init__(self) -> None:
        self._text = io.StringIO()
        self._left_out = 0

    def write(self, text: str) -> int:
        self._text.write(text)
        if self._text.tell() > 4 * KEPT_AT_EACH_END:
            self._shorten()
        return len(text)

    def take(self) -> str:
        """All that it has kept. It is empty afterwards."""
        self._shorten()
        text, left_out = self._text.getvalue(), self._left_out
        self._text, self._left_out = io.StringIO(), 0
        gap = f"\n[anticarla left out {left_out:,} characters]\n" if left_out else ""
        return (text[:KEPT_AT_EACH_END] + gap + text[KEPT_AT_EACH_END:]).encode(errors="replace").decode()

    def _shorten(self) -> None:
        text = self._text.getvalue()
        if (excess := len(text) - 2 * KEPT_AT_EACH_END) > 0:
            self._left_out += excess
            self._text = io.StringIO()
            self._text.write(text[:KEPT_AT_EACH_END] + text[-KEPT_AT_EACH_END:])


class LoggedThread(threading.Thread):
    """A thread whose output a `Diversion` sends to its log."""

    log: Log


class Diversion:
    """Stands in for `sys.stdout` or `sys.stderr`. Our own threads still write to the real stream."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        thread = threading.current_thread()
        return (thread.log if isinstance(thread, LoggedThread) else self._stream).write(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

"""The output of a child process, of which only the start and the end are kept."""

import os
import select
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

KEPT_AT_EACH_END = 2_000_000
"""Bytes."""
_PIPE_SIZE = 2**16


class CappedLog:
    """A pipe that a thread empties, so that a stack which prints without end fills neither the disk nor the memory."""

    def __init__(self, watch: Callable[[bytes], None]) -> None:
        """`watch` is given all of the output, in pieces."""
        self._watch = watch
        self._reading, self._writing = os.pipe()
        os.set_blocking(self._reading, False)
        self._lock = threading.Lock()
        self._kept = bytearray()
        self._left_out = 0
        self._heading = b""
        self._is_open = True
        threading.Thread(target=self._pump, daemon=True).start()

    def open(self, mode: str = "ab") -> BinaryIO:
        """The end that a child writes to."""
        return os.fdopen(os.dup(self._writing), mode)  # type: ignore[return-value]

    def read_bytes(self) -> bytes:
        """What it keeps now."""
        self.catch_up()
        with self._lock:
            return self._text()

    def take(self) -> bytes:
        """The same, after which it is empty."""
        self.catch_up()
        with self._lock:
            text, self._kept, self._left_out = self._text(), bytearray(), 0
        return text

    def head(self, line: str) -> None:
        """Puts this line before the next one that is written, unless another heading comes first."""
        self.catch_up()
        with self._lock:
            self._heading = f"{line}\n".encode()

    def catch_up(self) -> None:
        """Reads what has been written until now."""
        with self._lock, suppress(BlockingIOError):
            piece = os.read(self._reading, _PIPE_SIZE) if self._is_open else b""
            self._is_open = bool(piece)
            self._watch(piece)
            self._keep(piece)
            if len(self._kept) > 3 * KEPT_AT_EACH_END:
                self._shorten()

    def close(self) -> None:
        os.close(self._writing)

    def _keep(self, piece: bytes) -> None:
        if self._heading and self._kept and not self._kept.endswith(b"\n"):
            rest_of_line, end, piece = piece.partition(b"\n")
            self._kept += rest_of_line + end
        if self._heading and piece.strip():
            piece, self._heading = self._heading + piece, b""
        self._kept += piece

    def _pump(self) -> None:
        poll = select.poll()
        poll.register(self._reading)
        while self._is_open:
            poll.poll()
            self.catch_up()
        os.close(self._reading)

    def _text(self) -> bytes:
        self._shorten()
        gap = f"\n[anticarla left out {self._left_out:,} bytes]\n".encode() if self._left_out else b""
        return bytes(self._kept[:KEPT_AT_EACH_END] + gap + self._kept[KEPT_AT_EACH_END:])

    def _shorten(self) -> None:
        self._left_out += max(0, len(self._kept) - 2 * KEPT_AT_EACH_END)
        del self._kept[KEPT_AT_EACH_END:-KEPT_AT_EACH_END]


def last_line(text: bytes, beginning: str = "") -> str:
    """The last line that is not blank, among those with that beginning."""
    lines = (line.strip() for line in reversed(text[-_PIPE_SIZE:].decode(errors="replace").splitlines()))
    return next((line.removeprefix(beginning).strip() for line in lines if line and line.startswith(beginning)), "")

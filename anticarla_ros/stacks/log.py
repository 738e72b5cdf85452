"""The output of a stack that runs inside our process."""

import io

KEPT_AT_EACH_END = 500_000
"""Characters."""


class Log(io.TextIOBase):
    """A text stream that keeps its start and its end."""

    encoding = "utf-8"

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

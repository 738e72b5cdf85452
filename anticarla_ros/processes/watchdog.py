"""Telling a process that hangs from one that is busy."""

from contextlib import suppress

import psutil

POLL = 0.1
"""Seconds for which any wait may block. Python sees a signal only between waits."""
IDLE = 30.0
"""Seconds for which a node may sleep while it owes an answer. Fast DDS now and then fails to connect two nodes."""
_FROZEN = 3.0
"""Seconds for which a process may stay stopped."""
_PROMPT = 1.0
"""Seconds of silence before the children of a sleeping process are looked at, which takes time."""
_WORKING = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Watchdog:
    """Is polled every `POLL` seconds. It counts polls, not the clock, so that Ctrl-Z or a suspend hangs nothing."""

    def __init__(self, pid: int) -> None:
        self.process = psutil.Process(pid)
        self._silent = self._stopped = self._idle = 0.0

    def heard(self) -> None:
        self._silent = self._idle = 0.0

    def hangs(self, patience: float, *, may_sleep: bool = False) -> bool:
        """Whether it is frozen, has not been heard from for `patience` seconds, or has slept for `IDLE` of those.

        A process `may_sleep` if it runs a user's code or waits for a server. Raises `psutil.NoSuchProcess`.
        """
        status = self.process.status()
        if status == psutil.STATUS_ZOMBIE:
            raise psutil.ZombieProcess(self.process.pid)
        self._silent += POLL
        self._stopped = self._stopped + POLL if status == psutil.STATUS_STOPPED else 0.0
        if not may_sleep and self._silent > _PROMPT and status not in _WORKING and not self._has_working_child():
            self._idle += POLL
        return self._silent > patience or self._stopped > _FROZEN or self._idle > IDLE

    def _has_working_child(self) -> bool:
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if child.status() in _WORKING:
                    return True
        return False

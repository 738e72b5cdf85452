"""Telling a process that hangs from one that is busy."""

import psutil

POLL = 0.1
"""Seconds for which any wait may block. Python sees a signal only between waits."""
_FROZEN = 3.0
"""Seconds for which a process may stay stopped."""


class Watchdog:
    """Is polled every `POLL` seconds. It counts polls, not the clock, so that Ctrl-Z or a suspend hangs nothing."""

    def __init__(self, pid: int) -> None:
        self.process = psutil.Process(pid)
        self._silent = 0.0
        self._stopped = 0.0

    def heard(self) -> None:
        self._silent = 0.0

    def hangs(self, patience: float) -> bool:
        """Whether it is frozen, or has not been heard from for `patience` seconds. Raises `psutil.NoSuchProcess`."""
        status = self.process.status()
        if status == psutil.STATUS_ZOMBIE:
            raise psutil.ZombieProcess(self.process.pid)
        self._silent += POLL
        self._stopped = self._stopped + POLL if status == psutil.STATUS_STOPPED else 0.0
        return self._silent > patience or self._stopped > _FROZEN

"""The one error that maps and routes raise."""


class MapError(Exception):
    """A map or route that cannot be used: what is wrong and the fix.

    `line` is in the map or routes file. `file` is the map's path, where `find_town` has read one.
    """

    def __init__(self, message: str, line: int | None = None, file: str | None = None) -> None:
        super().__init__(message)
        self.line = line
        self.file = file

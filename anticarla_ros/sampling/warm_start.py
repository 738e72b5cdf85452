"""The tests of an earlier campaign, as a sampler's `warm_start` option."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from anticarla_ros.files import read_text
from anticarla_ros.model import Infraction, InputError, Place, Record, Result, Space, Status, Value
from anticarla_ros.sampling.options import OptionError, complete_values

ReadCampaign = Callable[[Path], Iterable[Record]]
"""Gives the rows of the campaign in a folder."""

_MAX_EXPORT_BYTES = 100 * 10**6


class _ExportedRow(BaseModel):
    test: int
    seed: int
    status: Status
    values: dict[str, Value]
    margin: float | None
    infractions: tuple[Infraction, ...] = ()
    worst_mode: str = ""

    @property
    def result(self) -> Result:
        worst = (index for index, found in enumerate(self.infractions) if found.mode == self.worst_mode)
        return Result(self.status, margin=self.margin, infractions=self.infractions, worst=next(worst, None))


def read_warm_start(
    path: Path, space: Space | None, place: Place, read_campaign: ReadCampaign | None
) -> list[dict[str, Any]]:
    """Errors, and tests that lie outside this space, are left out."""
    records = read_campaign(path) if read_campaign and path.is_dir() else _read_export(path, place)
    if space is None:
        return []
    names = {parameter.name for parameter in space.parameters}
    earlier, reason = [], "it has no finished test"
    for record in records:
        result = record.result
        if result.margin is None:
            continue
        try:
            values = complete_values(space, {name: value for name, value in record.values.items() if name in names})
        except OptionError as error:
            reason = f"in test {record.test}, {error.message}"
        else:
            earlier.append(
                {"values": values, "margin": result.margin, "mode": result.worst_mode if result.infractions else ""}
            )
    if not earlier:
        raise InputError(place, f"no test of '{path}' fits this scenario: {reason}")
    return earlier


def _read_export(path: Path, place: Place) -> list[Record]:
    try:
        rows = TypeAdapter(list[_ExportedRow]).validate_json(
            read_text(path, named_at=place, max_bytes=_MAX_EXPORT_BYTES)
        )
    except ValidationError as error:
        fix = "name a campaign's folder, or the output of `anticarla export DIR --format json`"
        raise InputError(place, f"'{path}' is not an exported campaign; {fix}") from error
    return [Record(row.test, row.seed, row.values, row.result) for row in rows]

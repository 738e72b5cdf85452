"""Scenes that the user lists."""

from itertools import pairwise
from typing import Any

import numpy as np
from pydantic import Field

from anticarla_ros.files import Schema
from anticarla_ros.model import Exhausted, Trial
from anticarla_ros.sampling.axes import Axes, Floats
from anticarla_ros.sampling.base import Search
from anticarla_ros.sampling.options import OptionError, checked_scene


class ManualOptions(Schema):
    """Each scene has a value for every parameter."""

    scenes: list[dict[str, Any]] = Field(min_length=1)


class ManualSampler:
    """Test N is the Nth scene, exactly. So a list that breaks a requirement, or `gradual`, is refused."""

    schema = ManualOptions
    wording = "drove a given list of scenes"

    def __init__(self, search: Search, options: ManualOptions) -> None:
        self._axes = Axes(search.space.parameters)
        self._rows = [
            self._axes.row(checked_scene(search.space, scene, "scenes", index))
            for index, scene in enumerate(options.scenes)
        ]
        self._asked = 0
        if search.gradual:
            for index, (before, after) in enumerate(pairwise(self._rows), 1):
                self._check_step(index, before, after)

    def ask(self) -> Trial:
        if self._asked == len(self._rows):
            raise Exhausted
        self._asked += 1
        return Trial(self._asked, self._axes.values(self._rows[self._asked - 1]))

    def tell(self, trial: Trial, margin: float | None, mode: str = "") -> None:
        """Results do not change the list."""

    def _check_step(self, index: int, before: Floats, after: Floats) -> None:
        too_far = ~np.isclose(self._axes.reach(before).clip(after), after, rtol=0, atol=1e-8 * self._axes.widths)
        if too_far.any():
            parameter = self._axes.parameters[int(np.argmax(too_far))]
            raise OptionError(
                ("scenes", index, parameter.name),
                f"'{parameter.name}' changes by more than its max_change of {parameter.max_change:g}; "
                "add scenes in between, or turn `gradual` off",
            )

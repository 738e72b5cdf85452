"""How many clusters the failed scenes form in the search space, and how distinct those are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.findings.report.rows import thinned
from anticarla_ros.model import Parameter, Record
from anticarla_ros.sampling import Axes

FEWEST_SCENES = 4
MOST_CLUSTERS = 10
MOST_CLUSTERED = 1000
"""The distances between scenes take memory by the square."""


@dataclass(frozen=True)
class Diversity:
    clusters: int
    silhouette: float
    scenes: int
    """How many distinct failed scenes were clustered."""

    @property
    def is_distinct(self) -> bool:
        """A few scenes form clusters by chance. Below a score of 0.5, clusters run into each other."""
        return self.scenes >= 20 and self.silhouette >= 0.5


def measure_diversity(parameters: tuple[Parameter, ...], failures: Sequence[Record]) -> Diversity | None:
    """Ward's clustering, cut where the silhouette score is best. None with too few distinct scenes."""
    if not parameters or len(failures) < FEWEST_SCENES:
        return None
    axes = Axes(parameters)
    rows = np.array([axes.row(record.values) for record in thinned(failures, MOST_CLUSTERED)])
    scenes = np.unique(axes.features(rows), axis=0)
    return _best_cut(scenes) if len(scenes) >= FEWEST_SCENES else None


def _best_cut(scenes: NDArray[np.float64]) -> Diversity:
    from scipy.cluster.hierarchy import cut_tree, ward
    from scipy.spatial.distance import pdist, squareform

    distances = pdist(scenes)
    counts = range(2, min(MOST_CLUSTERS, len(scenes) - 1) + 1)
    cuts = cut_tree(ward(distances), n_clusters=counts).T
    square = squareform(distances)
    found = (Diversity(count, _silhouette(square, cut), len(scenes)) for count, cut in zip(counts, cuts, strict=True))
    return max(found, key=lambda diversity: diversity.silhouette)


def _silhouette(distances: NDArray[np.float64], labels: NDArray[np.intp]) -> float:
    """As scikit-learn's, whose import alone would take longer than all the rest of a report."""
    member = labels[:, None] == np.unique(labels)
    totals, sizes = distances @ member, member.sum(axis=0)
    others_in_own = member @ sizes - 1
    within = totals[member] / np.maximum(others_in_own, 1)
    nearest = np.where(member, np.inf, totals / sizes).min(axis=1)
    return float(np.mean(np.where(others_in_own > 0, (nearest - within) / np.maximum(nearest, within), 0.0)))

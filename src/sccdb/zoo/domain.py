"""Where a trained model has evidence, and how much doubt to add elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from sccdb.physics.base import Floats, Range
from sccdb.zoo.dataset import Dataset, Labels, feature_frame, labels, numbers
from sccdb.zoo.encoding import Encoder
from sccdb.zoo.estimator import read_json, write_json
from sccdb.zoo.problem import Problem
from sccdb.zoo.threads import runs

Reasons = list[list[str]]
"""For each row, why it is out of domain."""

# No model reads these, yet none should be trusted on a kind of metal or water that it never saw.
_CONTEXT = ("alloy_family", "reactor_water", "alloy")
_CHROMIUM = "cr_wt_pct"
_IRRADIATION = ("dose_dpa", "fluence_n_cm2")
# In standard deviations. Halfway between two tested levels is 1, and is not far.
_NEVER_FAR = 1.5
# A feature left blank in this share of the training rows is allowed for by the calibration.
_USUAL_BLANKS = 0.1
_SAMPLE = 1000
_CHUNK = 64


def outside(
    rows: pd.DataFrame, ranges: Mapping[str, Range], terms: Mapping[str, list[str]], whose: str
) -> Reasons:
    """Stated values that lie outside a range or a list of terms."""
    reasons: Reasons = [[] for _ in range(len(rows))]
    for name, span in ranges.items():
        values = numbers(rows, name)
        for i in np.flatnonzero(~span.contains(values) & ~np.isnan(values)):
            reasons[i].append(f"{name} = {values[i]:g} is outside {whose} range, {span}")
    for name, allowed in terms.items():
        words = labels(rows, name)
        for i in np.flatnonzero(~np.isin(words, [*allowed, ""])):
            reasons[i].append(f"{name} = {words[i]} is not among {whose}: {', '.join(allowed)}")
    return reasons


def unirradiated() -> dict[str, Range]:
    return dict.fromkeys(_IRRADIATION, Range(0.0, 0.0))


@dataclass(frozen=True, eq=False)
class Domain:
    problem: Problem
    ranges: dict[str, Range]
    terms: dict[str, list[str]]
    encoder: Encoder
    points: Floats
    """The distinct training rows, encoded."""
    reach: float
    """The distance within which 95% of training rows have a row of another heat."""
    most_blanks: int
    deviation: float
    """Of the target, on the modelling scale."""
    stakes: list[float]
    """For each feature, the share of the target's variance that rides on knowing it."""
    unseen: Sequence[str] = ()
    """Essential inputs that no training row had, so that their effect is unknown."""

    @classmethod
    def fit(cls, data: Dataset, rows: pd.DataFrame) -> Self:
        """`rows` are those of `data`, with all their columns."""
        problem, x = data.problem, data.x
        text = [feature.name for feature in problem.features if feature.type == "text"]
        ranges = {
            name: Range(0.0, float(np.nanmax(numbers(rows, name), initial=0)))
            for name in _IRRADIATION
            if name in problem.kind.columns
        }
        for name, column in x.drop(columns=text).dropna(axis=1, how="all").items():
            ranges[str(name)] = Range(float(column.min()), float(column.max()))
        terms = {name: sorted(set(labels(rows, name)) - {""}) for name in (*text, *_CONTEXT)}
        encoder = Encoder.fit(problem, x)
        points, deviation = encoder.matrix(x), float(data.y.std())
        correlations = points.T @ (data.y - data.y.mean()) / len(data) / (deviation or 1)
        stakes = np.maximum(encoder.by_feature(problem, correlations**2), 1 / x.shape[1])
        return cls(
            problem,
            ranges,
            {name: seen for name, seen in terms.items() if seen},
            encoder,
            np.unique(points, axis=0),
            _reach(points, data.fold_group),
            int(x.isna().sum(axis=1).max()),
            deviation,
            (stakes * np.maximum(1 - x.isna().mean().to_numpy() / _USUAL_BLANKS, 0)).tolist(),
            [name for name in problem.kind.essential if name in rows and rows[name].isna().all()],
        )

    def check(
        self,
        rows: pd.DataFrame,
        guessed: Floats | float = 0.0,
        ignored: Sequence[str] = (),
        widens: bool = False,
    ) -> tuple[Reasons, Floats]:
        """Why each row is out of domain, and the standard deviation to add for all its doubts.

        `guessed` is the share of a blank's variance that each stated value carries. A blank in an
        `ignored` feature does not count, though a strange value there does. A model that `widens`
        allows for distance from the training rows by itself.
        """
        x = feature_frame(self.problem, rows)
        rows = self._without_analysed_names(rows)
        reasons = outside(rows, self.ranges, self.terms, "the training rows'")
        for name in (name for name in self.unseen if name in rows):
            for i in np.flatnonzero(rows[name].notna()).tolist():
                reasons[i].append(f"{name} is given, but no training row had it")
        distance = _nearest(self.encoder.matrix(x, blank=np.nan), self.points) / self.reach
        blanks = x.drop(columns=list(ignored)).isna().sum(axis=1).to_numpy()
        for i, found in enumerate(reasons):
            if not found and distance[i] > 1:
                found.append(
                    f"far from any training row ({distance[i]:.1f} times the gap between heats)"
                )
            if blanks[i] > max(self.most_blanks, x.shape[1] / 2):
                found.append(f"{blanks[i]} of {x.shape[1]} inputs are blank")
        excess = np.hypot(self._excess(x), np.clip(distance - 1, 0, 1) / 2)
        flagged = np.array([bool(found) for found in reasons], dtype=bool)
        missing = (x.isna().to_numpy(float) + guessed) * ~x.columns.isin(ignored)
        unknown = np.sqrt(np.minimum(missing @ self.stakes, 1))
        remote = flagged * np.maximum(excess, 0.1) * (not widens)
        return reasons, self.deviation * np.linalg.norm(
            [unknown, self._strange(rows), remote], axis=0
        )

    def _without_analysed_names(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Where the model reads a row's chromium, a new name for its alloy is no fault."""
        if "alloy" in self.problem.names or _CHROMIUM not in self.ranges:
            return rows
        unanalysed = np.isnan(numbers(rows, _CHROMIUM))
        return rows.assign(alloy=np.where(unanalysed, labels(rows, "alloy"), ""))

    def _strange(self, rows: pd.DataFrame) -> Floats:
        """1 for a metal, water or dose that no feature describes."""
        names = self.problem.names
        ranges = {name: span for name, span in self.ranges.items() if name not in names}
        return np.array([bool(found) for found in outside(rows, ranges, self.terms, "")], float)

    def _excess(self, x: pd.DataFrame) -> Floats:
        """How far outside the ranges, in widths of each range."""
        laws = {name for name, _ in self.problem.kind.trend}
        total = np.zeros(len(x))
        for i, term in enumerate(self.encoder.terms):
            low, high = self.points[:, i].min(), self.points[:, i].max()
            value = (term.raw(x) - term.centre) / term.spread
            beyond = np.fmax(np.fmax(low - value, value - high), 0) / (high - low)
            # A trend goes on for ever, and its range spans about three deviations of the target.
            # A trace element's range can be so narrow that its width means nothing.
            total += (3 * beyond if term.feature in laws else np.minimum(beyond, 0.5)) ** 2
        varied = {term.feature for term in self.encoder.terms}
        for name in laws & set(self.ranges) & set(x) - varied:
            total += x[name].notna().to_numpy() & ~self.ranges[name].contains(x[name])
        return np.sqrt(total)

    def save(self, folder: Path) -> None:
        state = {**vars(self), "encoder": self.encoder.to_json()}
        del state["problem"]
        np.save(folder / "domain.npy", state.pop("points"), allow_pickle=False)
        write_json(folder / "domain.json", state)

    @classmethod
    def load(cls, problem: Problem, folder: Path) -> Self:
        state = read_json(folder / "domain.json")
        state["ranges"] = {name: Range(*ends) for name, ends in state["ranges"].items()}
        state["encoder"] = Encoder.from_json(state["encoder"])
        return cls(problem, points=np.load(folder / "domain.npy", allow_pickle=False), **state)


def _nearest(
    queries: Floats, points: Floats, groups: tuple[Labels, Labels] | None = None
) -> Floats:
    """The distance over the terms that each query states; with `groups`, to another group."""
    stated, filled = ~np.isnan(queries), np.nan_to_num(queries)
    left, right = np.hstack([-2 * filled, stated]), np.vstack([points.T, points.T**2])

    def least(rows: slice) -> Floats:
        squares = left[rows] @ right
        if groups:
            squares[groups[0][rows, None] == groups[1]] = np.inf
        return squares.min(axis=1)

    squares = np.concatenate([least(rows) for rows in runs(len(queries), _CHUNK)])
    return np.sqrt(np.maximum(squares + (filled**2).sum(axis=1), 0))


def _reach(points: Floats, groups: Labels) -> float:
    codes = pd.factorize(groups)[0]
    sample = slice(None, None, len(points) // _SAMPLE + 1)
    distances = _nearest(points[sample], points, (codes[sample], codes))
    return max(float(np.quantile(distances, 0.95)), _NEVER_FAR)

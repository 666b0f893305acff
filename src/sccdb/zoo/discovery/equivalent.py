"""An equivalent element: the base, plus each partner at its rate of exchange for the base."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sccdb.physics.base import Floats
from sccdb.zoo.discovery.attribution import Shap
from sccdb.zoo.discovery.expression import Expression, combination

EQUIVALENT = "X"


@dataclass(frozen=True)
class Partner:
    """The plane through the joint SHAP values of the base and one other element."""

    name: str
    base_slope: float
    slope: float
    r2: float
    effect: float
    """The standard deviation of its own part of the plane."""

    @property
    def coefficient(self) -> float:
        return float(f"{self.slope / self.base_slope:.3g}")


def partners(
    shap: Shap, symbols: Mapping[str, Floats], base: str, others: Sequence[str]
) -> list[Partner]:
    """The strongest first. One is left out if its plane is level along either element."""
    found = []
    for name in others:
        joint = shap.joint(base, name)
        joint = joint - joint.mean()
        plane = np.column_stack([symbols[n][shap.rows] for n in (base, name)])
        plane -= plane.mean(axis=0)
        slopes, _, rank, _ = np.linalg.lstsq(plane, joint, rcond=1e-8)
        effects = np.abs(slopes) * plane.std(axis=0)
        if rank == 2 and effects.min() > 0.01 * joint.std() > 0:
            r2 = float((plane @ slopes).var() / joint.var())
            found.append(Partner(name, float(slopes[0]), float(slopes[1]), r2, float(effects[1])))
    return sorted(found, key=lambda partner: -partner.effect)


def equivalent(base: str, chosen: Sequence[Partner]) -> Expression:
    return combination([(p.coefficient, Expression(p.name)) for p in chosen], Expression(base))

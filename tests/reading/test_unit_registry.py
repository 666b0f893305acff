import pint
import pytest

from sccdb.etl.unit_registry import registry
from sccdb.etl.units import ATOMIC
from sccdb.schemas import KINDS


def test_every_unit_means_what_it_does_in_pints_own_registry():
    full = pint.UnitRegistry()
    full.define("ppb = 1e-9")
    quantities = {c.quantity for kind in KINDS.values() for c in kind.columns.values()} - {None}
    expressions = {e for q in quantities for e in (q.unit, *q.spellings.values())} - {ATOMIC}
    assert len(expressions) > 100
    for expression in expressions:
        base = full.Quantity(3.0, expression).to_base_units()
        ours = registry().Quantity(3.0, expression).to(f"{base.units:D}")
        assert ours.magnitude == pytest.approx(base.magnitude, rel=1e-13), expression

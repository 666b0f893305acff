"""What someone would use in place of sccdb."""

import json
import runpy
import sys
from pathlib import Path

import pandas as pd
import pint
from inputs import MISSING
from timing import Cost, call

from sccdb.schemas import KINDS

ETL_IMPORTS = [sys.executable, "-c", "import pandas, pandera.pandas, pint, duckdb"]
QUERY_IMPORTS = [sys.executable, "-c", "import duckdb, typer"]
SCALAR = runpy.run_path(str(Path(__file__).parents[1] / "tests/physics/scalar_reference.py"))
_SAMPLE = 5000


def frictionless(path, mapping):
    """Its command to check the types and our ranges. It has no units, bounds or duplicates."""
    frame = pd.read_csv(path, na_values=MISSING, keep_default_na=False, nrows=_SAMPLE)
    fields = []
    for header in mapping:
        fields.append({"name": header.header, "type": "string"})
        if frame[header.header].dtype.kind == "f":
            low, high = KINDS["crack_growth"].columns[header.column].limits
            limits = {"minimum": low, "maximum": high}
            fields[-1] |= {"type": "number", "constraints": limits}
    schema = path.with_name("schema.json")
    schema.write_text(json.dumps({"fields": fields, "missingValues": MISSING}))
    return [sys.executable, "-m", "frictionless", "validate", path.name, "--schema", schema.name]


def row_by_row(path):
    """pandas and pint on every row, and scipy's root finder on a sample, scaled to them all.

    It checks nothing, stores nothing and keeps no provenance.
    """
    read = []
    seconds = call(lambda: read.append(_converted(path))).seconds
    sample = read[0].head(_SAMPLE)
    solving = call(lambda: [_solved(*row) for row in sample.itertuples(index=False)])
    return Cost(seconds + solving.seconds * len(read[0]) / len(sample))


def _converted(path):
    frame, units = pd.read_csv(path, na_values=MISSING), pint.UnitRegistry()
    celsius = units.Quantity(frame["Temp. (°F)"].to_numpy(), "degF").to("degC").magnitude
    gases = {"o2": frame["O2 (ppm)"] * 1000, "h2": frame["H2 (cc/kg)"] * 89.9}
    return pd.DataFrame(
        {"t": celsius, "b": frame["B (ppm)"], "li": frame["Li (ppm)"], **gases}
    ).fillna(1.0)


def _solved(celsius, boron, lithium, oxygen, hydrogen):
    ph, _ = SCALAR["chemistry"](celsius, boron, lithium, 0.0, 0.0, 0.0)
    return SCALAR["mixed_potential"](celsius, ph, oxygen, hydrogen, 0.0, 100.0, 50.0)

"""The measured tests most like a case. Simulated rows are never among them."""

import numpy as np
import pandas as pd

from sccdb.schemas.common import ELEMENTS
from sccdb.workspace.store import Store
from sccdb.workspace.what_if.case import Case
from sccdb.zoo.dataset import feature_frame
from sccdb.zoo.encoding import Encoder
from sccdb.zoo.published import PublishedCurve

_OF_THE_METAL = (*ELEMENTS, "pre", "cr_equivalent")
# In standard deviations: a value that a test does not report is taken to be this far from usual.
_BLANK = 1.5
# A trace element's range can be so narrow that any other steel would be hundreds away.
_FURTHEST_ELEMENT = 5.0


def nearest_tests(store: Store, case: Case, count: int = 8) -> pd.DataFrame:
    """Tests of the model's task, nearest first, with every column, `distance` and `citation`.

    The distance is a root mean square over the features, in standard deviations of the model's
    own rows. The conditions count for half of it and the composition for half.
    """
    problem, kind = case.form.problem, case.form.kind
    names = [name for name in problem.names if name in kind.columns]
    view = problem.task_name or kind.name
    wanted = ["ruling IS DISTINCT FROM 'out'"]
    wanted += [f"{problem.target.name} IS NOT NULL"] * (problem.target.name in kind.columns)
    if isinstance(curve := case.model.core, PublishedCurve):
        view = "pwscc" if curve.family == "nickel" else "igscc"
        wanted += [f"coalesce({name} IN {terms}, true)" for name, terms in curve.meant_for.items()]
    with store.database() as database:
        tests = database.run(
            f"SELECT {', '.join(['record_id', *names])} FROM main.{view}"
            f" WHERE {' AND '.join(wanted)}"
        ).df()
        nearest = tests[["record_id"]].assign(distance=_distances(case, tests))
        nearest = nearest.nsmallest(count, "distance")
        details = database.run(
            "SELECT t.* REPLACE (coalesce(t.doi, CASE WHEN t.reference IS NULL THEN s.doi END) AS"
            " doi), coalesce(t.reference, s.citation) AS citation"
            f" FROM main.{kind.name} t JOIN main.sources s USING (source_id)"
            " WHERE record_id IN (SELECT unnest(?::VARCHAR[]))",
            [nearest["record_id"].tolist()],
        ).df()
    return nearest.astype({"record_id": details["record_id"].dtype}).merge(details)


def _distances(case: Case, tests: pd.DataFrame) -> np.ndarray:
    problem = case.form.problem
    ours, theirs = feature_frame(problem, case.row), feature_frame(problem, tests)
    sums, counts = np.zeros((2, len(tests))), np.zeros(2)
    for term in Encoder.fit(problem, case.form.population).terms:
        if term.feature in tests and np.isfinite(here := term.raw(ours)[0]):
            # Either term of a text differs or none does, so its spread would only inflate it.
            spread = 1 if term.form == "is" else term.spread
            blank = np.hypot((here - term.centre) / spread, _BLANK)
            apart = np.nan_to_num(np.abs(term.raw(theirs) - here) / spread, nan=blank)
            half = int(term.feature in _OF_THE_METAL)
            sums[half] += np.minimum(apart, _FURTHEST_ELEMENT if half else np.inf) ** 2
            counts[half] += 1
    return np.sqrt((sums / np.maximum(counts, 1)[:, None]).sum(axis=0) / max((counts > 0).sum(), 1))

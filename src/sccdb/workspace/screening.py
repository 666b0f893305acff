"""Questions to a model's Bayesian network: forward, backward, by scenario and as a map."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from sccdb.errors import UsageError
from sccdb.physics import composition, sour
from sccdb.physics.base import Floats, Range
from sccdb.schemas.common import element, elements
from sccdb.workspace.evidence import Evidence, Reader, in_words
from sccdb.workspace.results import Inferred
from sccdb.workspace.scenarios import add_map, add_scenarios
from sccdb.zoo.card import network_doubts
from sccdb.zoo.dataset import labels, numbers
from sccdb.zoo.distribution import Normal
from sccdb.zoo.domain import outside
from sccdb.zoo.model import INTERVAL
from sccdb.zoo.problem import Variable
from sccdb.zoo.risk.model import RiskModel, chances
from sccdb.zoo.risk.nearby import REACH, Neighbours
from sccdb.zoo.risk.network.elimination import each_yes
from sccdb.zoo.risk.outcomes import as_analysed

SCREEN = "This is a screen, not a compliance check."
MAP_AXES = ("h2s_bar", "chloride_ppm")
_FEW_TESTS = 5
_ANSWERS = ((1, "yes"), (0, "no"))
_ISO_INPUTS = ("pre", "h2s_bar", "chloride_ppm")
# In log odds. Beyond its tests the network repeats its last bin, and no data says how wrongly.
_DOUBT_OUTSIDE = 1.0
# In log odds, over a node's whole range. It turns a probability of 50% into one of 55%.
_LEAST_EFFECT = 0.2
_CASES_PROBED = 50


class Screening:
    def __init__(
        self, name: str, model: RiskModel, rows: pd.DataFrame, imputers: Path | None
    ) -> None:
        assert model.estimator.network
        self.name, self.model, self.network = name, model, model.estimator.network
        self.rows, self.simulated = as_analysed(rows), bool(model.card["simulated"])
        outcomes = [self.network.nodes[name].variable for name in self.network.outcomes]
        learnt, kind = [*outcomes, *model.problem.features], model.problem.kind
        self.has_limits = model.family == "duplex" and "h2s_bar" in model.problem.names
        # The standard needs these even where the tests never stated them.
        self.only_for_iso = [
            n for n in _ISO_INPUTS * self.has_limits if n not in model.problem.names
        ]
        read = [*learnt, *(Variable.of(kind.columns[name]) for name in self.only_for_iso)]
        self.reader = Reader(kind, read, imputers, model.family)
        self.neighbours = Neighbours(self.rows, {variable.name: variable for variable in learnt})
        self.seen = {name: numbers(rows, name) for name in self.network.outcomes}
        self.heat = pd.factorize(rows["fold_group"])[0]
        # To three figures, so that a test at 1000.3 ppm vouches for a question about 1000.
        self.ranges = {
            name: Range(min(low, float(f"{low:.3g}")), max(high, float(f"{high:.3g}")))
            for name, (low, high) in model.domain.ranges.items()
        }
        self.doubts = network_doubts(model.card)

    def nodes(self) -> pd.DataFrame:
        priors, parts = self.network.beliefs.posteriors({}, self.network.nodes), []
        for name, node in self.network.nodes.items():
            variable, ends = (
                node.variable,
                np.array(node.bins or [Range(np.nan, np.nan)] * len(node)),
            )
            about = {"node": name, **{k: v for k, v in vars(variable).items() if k != "name"}}
            about["role"] = "outcome" if name in self.network.outcomes else "condition"
            states = {"state": node.states, "low": ends[:, 0], "high": ends[:, 1]}
            parts.append(pd.DataFrame(about | states | {"share": priors[name]}))
        return pd.concat(parts, ignore_index=True)

    def infer(
        self,
        given: Mapping[str, Any],
        vary: Mapping[str, Sequence[Any]],
        scenarios: str | Path | pd.DataFrame | None,
        risk_map: bool | Sequence[str],
        reading: Mapping[str, Any],
    ) -> Inferred:
        typed = self.reader.typed({name: [value] for name, value in given.items()}, {})
        notes, (stated,) = typed.notes, typed.cases
        evidence = self.completed(stated, notes)
        found = self.answers([evidence]).iloc[0]
        result = Inferred(
            subject=self.name,
            simulated=self.simulated,
            evidence=evidence,
            given=self.words(evidence),
            variables=self.reader.variables,
            outcomes=[name for name in self.network.outcomes if name not in evidence],
            backward=any(name in evidence for name in self.network.outcomes),
            real_tests_near=int(found["real_tests_near"]),
            simulated_tests_near=int(found.get("simulated_tests_near", 0)),
            iso=found.get("iso_15156", ""),
            reason=found["reason"],
            doubts=self.doubts,
            notes=notes,
        )
        result.add("answer", self._by_outcome(result, found))
        result.add("conditions", self._conditions(evidence))
        cases, readings = [evidence], [typed]
        if vary or scenarios is not None:
            cases, more = add_scenarios(
                self, result, stated, typed.points, vary, scenarios, reading
            )
            readings += more
        else:
            notes += self._support(result)
        if risk_map:
            add_map(self, result, MAP_AXES if risk_map is True else list(risk_map))
        sources = {name for one in readings for name in one.sources}
        if unused := ", ".join(sorted({name for one in readings for name in one.spare} - sources)):
            notes.insert(
                0, f"Not used, since no input of the model follows from them alone: {unused}."
            )
        caveats = self._caveats(result, cases, sources)
        result.notes = list(dict.fromkeys([*notes, *caveats]))
        return result

    def words(self, evidence: Evidence) -> dict[str, str]:
        variables = self.reader.variables
        shown = [name for name in evidence if name != "alloy_family" or "alloy" not in evidence]
        return {name: in_words(variables.get(name), evidence[name]) for name in shown}

    def completed(self, evidence: Evidence, notes: list[str]) -> Evidence:
        """A grade alone is taken to have the PRE that its tests had."""
        if "pre" not in self.network.nodes:
            return evidence
        alloy, pre = evidence.get("alloy"), numbers(self.rows, "pre")
        pre = pre[(labels(self.rows, "alloy") == alloy) & ~np.isnan(pre)] if alloy else pre[:0]
        span = Range(float(pre.min()), float(pre.max())) if len(pre) else None
        if isinstance(stated := evidence.get("pre"), Range):
            others = {f"the tests of {alloy} have": span, "the elements give": _pre_of(evidence)}
            notes += [
                f"Check the PRE: {in_words(None, stated)} is used, but {whose} "
                f"{in_words(None, other)}."
                for whose, other in others.items()
                if other and max(other.low - stated.high, stated.low - other.high) > REACH["pre"]
            ]
        elif span:
            notes.append(f"{alloy} is taken to have PRE {in_words(None, span)}, as in its tests.")
            return evidence | {"pre": span}
        elif alloy:
            raise UsageError(f"No test of {alloy} with a known PRE was learnt from. Give its PRE.")
        return evidence

    def _likelihoods(self, cases: Sequence[Evidence]) -> dict[str, Floats]:
        return {
            name: np.array([node.likelihood(case.get(name)) for case in cases])
            for name, node in self.network.nodes.items()
            if any(name in case for case in cases)
        }

    def answers(self, cases: Sequence[Evidence]) -> pd.DataFrame:
        """A row for each case. An outcome that a case gives is blank."""
        network, given, reasons = self.network, self._likelihoods(cases), self._reasons(cases)
        beliefs = [
            network.beliefs.posteriors({n: each[i] for n, each in given.items()}, network.outcomes)
            for i in range(len(cases))
        ]
        near = np.array([self.neighbours.near(case) for case in cases])
        middles = pd.DataFrame(
            {
                name: [network.nodes[name].as_value(case.get(name)) for case in cases]
                for name in given
            },
            index=range(len(cases)),
        )
        table: dict[str, Any] = {}
        for outcome in network.outcomes:
            is_asked = np.array([outcome not in case for case in cases])
            chance = np.where(is_asked, [belief[outcome][1] for belief in beliefs], np.nan)
            others = {name: values for name, values in given.items() if name != outcome}
            doubt = network.outcome_doubt(others, middles, outcome)
            doubt = np.hypot(doubt, _DOUBT_OUTSIDE * (np.array(reasons) != ""))
            for column, values in chances(Normal(logit(chance), doubt)).items():
                table[f"{outcome}_{column}"] = values
        counts = near.sum(axis=1)
        table["real_tests_near"] = 0 * counts if self.simulated else counts
        table |= {"simulated_tests_near": counts} if self.simulated else {}
        if self.has_limits:
            table["iso_15156"] = [self._iso(case) for case in cases]
        return pd.DataFrame(table | {"in_domain": np.array(reasons) == "", "reason": reasons})

    def _iso(self, case: Evidence) -> str:
        if case.get("alloy_family", "duplex") != "duplex":
            return ""
        spans = (case.get(name) for name in _ISO_INPUTS)
        return sour.iso_15156_verdict(*(s if isinstance(s, Range) else None for s in spans))

    def _reasons(self, cases: Sequence[Evidence]) -> list[str]:
        """Both ends of each range must lie among the training rows'. An open end claims nothing."""

        def end(name: str, finding: Range | str, which: int) -> object:
            if isinstance(finding, Range):
                return finding[which] if np.isfinite(finding[which]) else finding[1 - which]
            is_flag = name in self.reader.variables and self.reader.variables[name].type == "flag"
            return float(finding == "yes") if is_flag else finding

        ends = [
            {n: end(n, f, which) for n, f in case.items()} for case in cases for which in (0, 1)
        ]
        frame = pd.DataFrame(ends, index=range(len(ends)))
        found = outside(frame, self.ranges, self.model.domain.terms, "the training rows'")
        return [
            "; ".join(dict.fromkeys(a + b)) for a, b in zip(found[::2], found[1::2], strict=True)
        ]

    def _by_outcome(self, result: Inferred, found: pd.Series) -> pd.DataFrame:
        near, numeric = self.neighbours.near(result.evidence), ("probability", "lower", "upper")
        tests = "simulated_tests_near" if self.simulated else "real_tests_near"
        columns = ["outcome", "label", *numeric, "real_tests_near"]
        columns += [tests] * self.simulated + ["heats_near", "of_them_yes", "of_them_no"]
        rows = (
            {"outcome": name, "label": result.variables[name].label}
            | {column: found[f"{name}_{column}"] for column in numeric}
            | {"real_tests_near": result.real_tests_near, tests: int(near.sum())}
            | {"heats_near": len(set(self.heat[near]))}
            | {f"of_them_{w}": int((self.seen[name][near] == i).sum()) for i, w in _ANSWERS}
            for name in result.outcomes
        )
        return pd.DataFrame(rows, columns=columns)

    def _conditions(self, evidence: Evidence) -> pd.DataFrame:
        """Each condition's states, before and after the evidence."""
        network, given = self.network, self._likelihoods([evidence])
        single = {name: values[0] for name, values in given.items()}
        table = self.nodes().rename(columns={"share": "prior"})
        table = table[table["role"] == "condition"].reset_index(drop=True)
        table = table[["node", "label", "unit", "state", "low", "high", "prior"]]
        names = network.conditions
        after = np.concatenate([[], *network.beliefs.posteriors(single, names).values()])
        resampled = [network.posteriors(given, 1, [name], resampled=True)[0] for name in names]
        spread = np.sqrt(((np.hstack(resampled or [[[]]]) - after) ** 2).mean(axis=0))
        ends = {
            end: Normal(after, spread).quantile(INTERVAL[end]).clip(0, 1)
            for end in ("lower", "upper")
        }
        return table.assign(probability=after, **ends)

    def _support(self, result: Inferred) -> list[str]:
        count = result.real_tests_near
        said = (
            f"{count or 'No'} real test{' lies' if count == 1 else 's lie'} near these conditions"
        )
        if self.simulated:
            said += f" ({result.simulated_tests_near} simulated)"
        elif count < _FEW_TESTS:
            said += ", so the answer rests on trends from elsewhere"
        notes = [f"{said}."]
        if result.reason:
            notes.append(f"Outside the model's domain: {result.reason}.")
        if result.iso:
            notes.append(f"ISO 15156-3 limits for duplex downhole tubulars: {result.iso}.")
        return notes

    def _matters(self, name: str, cases: Sequence[Evidence]) -> bool:
        """Whether this node moves any answer. A chain of arcs to an outcome need not do so."""
        network = self.network
        if name not in network.influential:
            return False
        cases = [
            {n: finding for n, finding in case.items() if n not in network.outcomes}
            for case in cases[:: 1 + len(cases) // _CASES_PROBED]
        ]
        given, states = self._likelihoods(cases), np.eye(len(network.nodes[name]))
        probes = {n: np.tile(each, (len(states), 1)) for n, each in given.items()}
        probes[name] = np.repeat(states, len(cases), axis=0)
        joint = network.posteriors(probes, len(probes[name]), network.outcomes)
        log_odds = each_yes(joint, len(network.outcomes)).reshape(len(states), -1)
        return bool(np.ptp(log_odds, axis=0).max() > _LEAST_EFFECT)

    def _caveats(self, result: Inferred, cases: Sequence[Evidence], sources: set[str]) -> list[str]:
        """`sources` act through what was derived from them, as chromium does through PRE."""
        network, asked, notes = self.network, set(result.map_axes or ()).union(*cases), []
        direct = [name for name in self.model.problem.names if name in asked - sources]
        if idle := [name for name in direct if not self._matters(name, cases)]:
            notes.append(
                f"Little or no effect on the answer, as the tests showed none: {', '.join(idle)}. "
                "That is no proof that there is none."
            )
        unlearnt = ["alloy"] * {"alloy", "pre"}.isdisjoint(network.nodes) + self.only_for_iso
        if unlearnt := [name for name in unlearnt if name in asked - set(direct)]:
            notes.append(
                f"No input of the model, so not in any probability: {', '.join(unlearnt)}."
            )
        acting = {arc.child for arc in network.arcs if arc.parent in network.outcomes}
        acting |= {arc.parent for arc in network.arcs if arc.child in network.outcomes}
        if free := [name for name in network.conditions if name in acting - asked]:
            notes.append(f"Not given, so averaged over as in the tests: {', '.join(free)}.")
        if result.backward:
            notes.append(
                "Likely conditions reflect which tests were run, and are no safe limits. Ask "
                "forward for the risk in any of them."
            )
        return [*notes, *self.doubts, SCREEN]


def _pre_of(evidence: Evidence) -> Range | None:
    """From the elements, if all but tungsten are given."""
    found = [({element("W"): Range(0, 0)} | evidence).get(n) for n in elements("Cr Mo N W")]
    if not all(isinstance(span, Range) and np.isfinite(span).all() for span in found):
        return None
    return Range(*composition.pre(*np.array(found, float)).tolist())

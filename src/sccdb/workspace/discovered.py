"""What `discover` returns: the equation, and a table of each stage that led to it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sccdb.physics import oxidation
from sccdb.workspace.predictor import Predictor
from sccdb.workspace.results import Result
from sccdb.zoo.discovery import tclr
from sccdb.zoo.discovery.attribution import SIGMAS
from sccdb.zoo.discovery.equation import RESULT, Equation
from sccdb.zoo.discovery.estimator import warnings
from sccdb.zoo.discovery.law import ENERGY, EXPONENT
from sccdb.zoo.discovery.pipeline import Discovery
from sccdb.zoo.discovery.symbols import STORED_EQUIVALENT
from sccdb.zoo.discovery.trial import FORMULA, LAW, MODELS, XGBOOST, Trial
from sccdb.zoo.scores import scale_in_words

USED, OUTLYING, CURVED = "linear", "outlying slope", "not linear"
_IDS_NAMED, _SOUND_LEAF = 8, 5
_PUBLISHED = {ENERGY: oxidation.CAO_ACTIVATION_ENERGY_KJ_MOL, EXPONENT: oxidation.CAO_TIME_EXPONENT}


@dataclass(kw_only=True, eq=False)
class Discovered(Result):
    model: Predictor
    """The saved formula, with its calibrated interval."""
    discovery: Discovery = field(repr=False)
    """Every stage, as run on all the rows."""

    @property
    def equation(self) -> Equation:
        return self.discovery.equation

    @property
    def scores(self) -> pd.DataFrame:
        """On unseen heats, with the whole discovery repeated in each fold."""
        return self.tables["scores"]

    def __str__(self) -> str:
        legend = self.equation.legend(self.model.problem)
        meanings = (f"  {name}: {meaning}" for name, meaning in legend.items())
        return "\n".join([*self.equation.lines, "", *meanings, "", self.equation.latex_block])


def describe(model: Predictor, found: Discovery, rows: pd.DataFrame, tried: Trial) -> Discovered:
    """`rows` are those that `tried` held out. The exact ones among them were discovered from."""
    result = Discovered(
        subject=model.card["view"], simulated=model.simulated, model=model, discovery=found
    )
    ids = rows["record_id"][tried.held_out["bound"] == 0].to_numpy()
    _equation(result)
    _scores(result, rows, tried)
    _selection(result)
    _screening(result, ids)
    _shap(result, ids)
    _equivalent(result, ids, tried)
    _trees(result, ids[found.fitted_rows])
    _searches(result)
    return result


def _equation(result: Discovered) -> None:
    equation, found = result.equation, result.discovery
    lines = {"equation": equation.lines, "latex": equation.latex, "constants": equation.constants}
    result.add("equation", pd.DataFrame(lines))
    result.files["equation.txt"] = f"{result}\n"
    result.files["equation.tex"] = f"\\[\n{equation.latex_block}\n\\]\n"
    result.notes += warnings(found.problem)
    if not found.logarithmic:
        result.notes.append(
            f"{found.problem.target.name} is not modelled by its logarithm, so the equation has no "
            "Q or m. If it is a rate or an amount, add --transform log10."
        )
        return
    if not found.law.temperature:
        result.notes.append("No temperature varies among the features, so there is no Q.")
    if not found.law.driver:
        result.notes.append("No exposure time or load varies among the features, so there is no m.")


def _scores(result: Discovered, rows: pd.DataFrame, tried: Trial) -> None:
    found, held_out = result.discovery, tried.held_out
    constants = {FORMULA: result.equation.constants, LAW: len(found.multipliers)}
    table = pd.DataFrame(
        {"model": name, "constants": constants.get(name), **tried.score(name)} for name in MODELS
    ).set_index("model")
    table.loc[FORMULA, "coverage"] = result.model.card["scores"]["heat"]["coverage"]
    names = {LAW: LAW if found.law.temperature else "power law" if found.law.driver else "mean"}
    kept = ["constants", "rows", "r2", "mae", "rmse", "error_factor", "coverage"]
    shown = table[kept].astype(float).dropna(axis=1, how="all").rename(names).reset_index()
    result.add("scores", shown.astype({"constants": "Int64", "rows": int}))
    signs = np.array(["", ">", "<"])[held_out["bound"]]
    predictions = rows[["record_id", "heat_id"]].join(held_out.assign(bound=signs))
    result.add("predictions", predictions.rename(columns=names))
    folds = [
        {
            "fold": number,
            "constants": one.equation.constants,
            "equation": "; ".join(one.equation.lines),
            "equivalent": one.equivalent and str(one.equivalent),
        }
        for number, one in enumerate(tried.discoveries)
    ]
    result.add("folds", pd.DataFrame(folds))
    result.notes.append(
        f"Scores are on unseen heats, in {scale_in_words(found.problem)}, with the whole discovery "
        f"repeated in each of {len(folds)} folds."
    )
    if better := [n for n in (LAW, XGBOOST) if table.loc[n, "rmse"] <= table.loc[FORMULA, "rmse"]]:
        rivals = " or ".join(names.get(name, name) for name in better)
        result.notes.append(f"On unseen heats the formula is no better than {rivals}.")
    uses = {
        name: sum(name in one.equation.symbols for one in tried.discoveries)
        for name in result.equation.symbols
    }
    if shaky := [f"{name} in {count}" for name, count in uses.items() if count < len(folds)]:
        result.notes.append(f"Not every fold's equation has the same symbols: {', '.join(shaky)}.")


def _selection(result: Discovered) -> None:
    found = result.discovery
    before = [found.steps[0], *found.steps[:-1]]
    table = [
        {
            "symbols": len(step.names),
            "dropped": ", ".join(name for name in last.names if name not in step.names),
            "rmse": step.rmse,
            "chosen": list(step.names) == found.selected,
            "kept": ", ".join(step.names),
        }
        for last, step in zip(before, found.steps, strict=True)
    ]
    result.add("selection", pd.DataFrame(table))
    result.notes.append(
        f"Backward selection kept {len(found.selected)} of {len(found.symbols)} symbols: "
        f"{', '.join(found.selected)}."
    )
    for reason in dict.fromkeys(found.unusable.values()):
        names = [name for name, why in found.unusable.items() if why == reason]
        result.notes.append(f"Not used: {', '.join(names)} ({reason}).")
        if STORED_EQUIVALENT in names and found.data.x[STORED_EQUIVALENT].count():
            result.notes[-1] += " XGBoost does use it, which may flatter its score."


def _screening(result: Discovered, ids: np.ndarray) -> None:
    """Trees learn a series of tests that is wrong as a whole, and only the equation shows it."""
    found, equation = result.discovery, result.equation
    misses = found.y - equation.solve(equation.inputs(found.data.x))[RESULT]
    sigmas, off = (
        (errors - errors.mean()) / (errors.std() or 1) for errors in (found.errors, misses)
    )
    table = {
        "record_id": ids,
        "measured": found.data.value,
        "error": found.errors,
        "sigmas": sigmas,
    }
    result.add(
        "screening", pd.DataFrame(table | {"flagged": found.flagged, "equation_sigmas": off})
    )
    for what, which in (
        ("Flagged at 3σ, so not fitted, but counted in every score", found.flagged),
        ("Fitted, but over 3σ from the equation", ~found.flagged & (np.abs(off) > SIGMAS)),
    ):
        if count := int(which.sum()):
            named = ", ".join(ids[which][:_IDS_NAMED]) + " and more" * (count > _IDS_NAMED)
            result.notes.append(f"{what}: {count} of {len(ids)} tests ({named}).")


def _shap(result: Discovered, ids: np.ndarray) -> None:
    found, shap = result.discovery, result.discovery.shap
    parts = (
        pd.DataFrame(
            {
                "record_id": ids[shap.rows],
                "symbol": name,
                "value": found.values[name][shap.rows],
                "shap": shap.total(name),
                "pure_shap": shap.pure(name),
            }
        )
        for name in sorted(shap.names, key=lambda name: -np.abs(shap.total(name)).mean())
    )
    result.add("shap", pd.concat(parts, ignore_index=True))


def _equivalent(result: Discovered, ids: np.ndarray, tried: Trial) -> None:
    found, shap, base = result.discovery, result.discovery.shap, result.discovery.base
    if not (base and found.partners):
        why = "no other element was kept" if base else "no base element varies among the features"
        result.notes.append(f"There is no equivalent element: {why}.")
        return
    entries, joint = [], []
    for partner in found.partners:
        again = [
            other.coefficient
            for one in tried.discoveries
            for other in one.partners
            if (one.base, other.name) == (base, partner.name)
        ]
        entries.append(
            {"base": base, "partner": partner.name, "coefficient": partner.coefficient}
            | {"base_slope": partner.base_slope, "slope": partner.slope, "r2": partner.r2}
            | {"folds": len(again), "fold_low": min(again, default=None)}
            | {"fold_high": max(again, default=None)}
        )
        values = {
            "base_wt_pct": found.values[base][shap.rows],
            "partner_wt_pct": found.values[partner.name][shap.rows],
            "joint_shap": shap.joint(base, partner.name),
        }
        joint.append(pd.DataFrame({"record_id": ids[shap.rows], "partner": partner.name} | values))
    table = pd.DataFrame(entries).astype({"fold_low": float, "fold_high": float})
    result.add("equivalent", table)
    result.add("joint_shap", pd.concat(joint, ignore_index=True))
    note = f"{base} equivalent, from joint SHAP values: X = {found.equivalent}."
    if base == "Cr" and _as_in_paper(found):
        note += f" Cao et al. give {oxidation.CAO_EQUIVALENT}."
    ends = np.sign(table[["fold_low", "fold_high"]]).eq(np.sign(table["coefficient"]), axis=0)
    if len(
        shaky := table["partner"][~ends.all(axis=1) | (table["folds"] < len(tried.discoveries))]
    ):
        note += f" Without some heats, these drop out or change sign: {', '.join(shaky)}."
    if not set(result.equation.definitions) - {*found.multipliers, RESULT}:
        note += " It did not earn a place in the equation."
    result.notes.append(note)


def _as_in_paper(found: Discovery) -> bool:
    """The paper's figures are for weight gain, and for steels that have its Cr equivalent."""
    stored = found.data.x.get(STORED_EQUIVALENT)
    alike = stored is None or bool(stored.count() > len(stored) / 2)
    return found.problem.target.name == "weight_gain_mg_dm2" and alike


def _trees(result: Discovered, ids: np.ndarray) -> None:
    found, entries, members = result.discovery, [], []
    heats = found.data.heat[found.fitted_rows]
    for part, leaves in found.trees.items():
        credible = tclr.credible(leaves)
        for number, leaf in enumerate(leaves, 1):
            status = USED if leaf in credible else OUTLYING if leaf.passed else CURVED
            entries.append(
                {"of": part, "leaf": number, "rule": leaf.rule, "tests": len(leaf.rows)}
                | {"heats": len(set(heats[leaf.rows])), "rho": leaf.rho, "status": status}
                | {"value": leaf.slope, "standard_error": leaf.error}
                | {"unit": "kJ/mol" if part == ENERGY else ""}
            )
            members += [(part, number, record) for record in ids[leaf.rows]]
        result.notes.append(_about_tree(result, part))
    if entries:
        result.add("leaves", pd.DataFrame(entries))
        result.add("leaf_tests", pd.DataFrame(members, columns=["of", "leaf", "record_id"]))


def _about_tree(result: Discovered, part: str) -> str:
    found, equation = result.discovery, result.equation
    leaves = found.trees[part]
    if not (credible := tclr.credible(leaves)):
        return f"No leaf of the tree for {part} is linear, so none gives a value."
    slopes, unit = np.array([leaf.slope for leaf in credible]), " kJ/mol" * (part == ENERGY)
    note = (
        f"{part} is {_span(slopes)}{unit} on {len(slopes)} linear leaves of {len(leaves)}, with a "
        f"median of {np.median(slopes):.3g}, and "
        f"{_span(equation.solve(equation.inputs(found.data.x))[part])} in the equation."
    )
    note += f" Cao et al.'s leaves give {_PUBLISHED[part]}." * _as_in_paper(found)
    if odd := sum(leaf.passed for leaf in leaves) - len(credible):
        note += f" Leaves set aside for an outlying slope: {odd}."
    if np.median([len(leaf.rows) for leaf in credible]) < _SOUND_LEAF:
        note += " Most leaves are so small that scatter can line them up, and overstate the slope."
    return note


def _span(values: np.ndarray) -> str:
    return " to ".join(dict.fromkeys(f"{end:.3g}" for end in (values.min(), values.max())))


def _searches(result: Discovered) -> None:
    entries = [
        (part, len(fit.members), str(fit.expression.rounded(4)), fit.rmse, search.size)
        for part, search in result.discovery.searches.items()
        for fit in search.fits
    ]
    if entries:
        columns = ["of", "terms", "expression", "rmse", "searched"]
        result.add("sisso", pd.DataFrame(entries, columns=columns))

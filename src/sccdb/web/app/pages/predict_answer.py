"""The prediction in figures and words, with the physics and assumptions behind it."""

import html
from collections.abc import Iterable, Iterator

import pandas as pd
import streamlit as st

from sccdb.web.app import ui
from sccdb.web.app.pages.predict_form import chosen_units, unit_of
from sccdb.web.charts import style
from sccdb.workspace.screening import SCREEN
from sccdb.workspace.what_if import Case, units

Figure = tuple[str, str, str]
"""A label, a value and a remark."""
_ORIGINS = {"derived": "computed", "imputed": "estimated", "reported": "as you gave it"}


def figures(entries: Iterable[Figure], look: str = "") -> None:
    """Side by side and large. `st.metric` would cut a long number short."""
    cells = "".join(
        "<div><dt>{}</dt><dd>{}</dd><small>{}</small></div>".format(*map(html.escape, entry))
        for entry in entries
    )
    st.html(f'<dl class="scc-figures {look}">{cells}</dl>')


def percent(share: float) -> str:
    """Never rounded to a certainty."""
    return "<1%" if share < 0.005 else ">99%" if share > 0.995 else f"{share:.0%}"


def quantity(case: Case, name: str, *values: float) -> str:
    """One value, or a range, in the visitor's unit."""
    column = case.form.kind.columns.get(name)
    unit = unit_of(column)
    return f"{' to '.join(map(style.number, units.shown(column, values, unit)))} {unit}".rstrip()


def show(case: Case) -> None:
    answer, model = case.answer, case.model
    entries = list(_estimates(case))
    if entries:
        figures(entries, "scc-answer" + " scc-doubtful" * (not answer["in_domain"]))
    reasons, standing = case.reasons(chosen_units(case.form.kind)), _standing(case)
    if not entries:
        ui.warning("\n• ".join([f"{model.name} gives no number for these inputs.", *reasons]))
    elif reasons:
        outside(model.name, reasons)
        # A trained model's scores hold only inside its domain; a curve's source holds anywhere.
        if model.path is None:
            ui.caption(standing)
    else:
        ui.caption(f"Inside the domain of {model.name}. {standing}")
    if model.yes_no and "h2s_bar" in model.problem.names:
        ui.info(SCREEN)


def outside(model: str, reasons: list[str]) -> None:
    head = f"Outside the domain of {model}. This is an extrapolation: do not rely on it."
    ui.warning("\n• ".join([head, *reasons]))


def _estimates(case: Case) -> Iterator[Figure]:
    answer, name, label = case.answer, case.target.name, case.target.label
    if "probability" in answer:
        ends = " to ".join(percent(answer[end]) for end in ("lower", "upper"))
        yield f"Probability of {style.noun(case.target)}", percent(answer["probability"]), ""
        yield "95% interval", ends, "of that probability"
        return
    if pd.notna(answer["median"]):
        yield f"{label}, median", quantity(case, name, answer["median"]), ""
    elif pd.notna(answer.get(name)):
        yield label, quantity(case, name, answer[name]), "as published; it is no median"
    if pd.notna(answer["lower"]):
        count = len(case.known)
        heat = f"your heat, with {count} known" if count else "a new heat"
        ends = quantity(case, name, answer["lower"], answer["upper"])
        yield "95% interval", ends, f"for one test on {heat}"
    for percentile in (75, 95):
        if (rate := answer.get(f"q{percentile}")) is not None:
            quoted = "the curve as usually quoted" * (
                case.model.card.get("percentile") == percentile
            )
            yield f"{percentile}th percentile", quantity(case, name, rate), quoted
    if pd.notna(hours := answer.get("time_to_failure_median_h")):
        times = (answer[f"time_to_failure_{end}_h"] for end in ("lower", "upper"))
        interval = f"95% interval: {quantity(case, 'time_to_failure_h', *times)}"
        yield "Time to failure, median", quantity(case, "time_to_failure_h", hours), interval


def _standing(case: Case) -> str:
    """How far to trust the model, in a line."""
    card = case.model.card
    if "citation" in card:
        return (
            f"For {card['applies_to']}, with no interval. Its constants are "
            f"{case.answer['standing']}. Source: {card['citation']}."
        )
    if card["simulated"]:
        return "It learnt from simulated rows, so it has no accuracy to report."
    if not (scores := card["scores"].get("heat")):
        return "It was not cross-validated, so its accuracy is unknown."
    if card.get("yes_no"):
        return (
            f"On heats that it had not seen, its Brier score was {scores['brier']:.3f}, against "
            f"{scores['brier_of_baseline']:.3f} for always giving the overall rate."
        )
    factor = scores["error_factor"]
    error = f"a factor of {factor:.3g}" if factor else f"{scores['mae']:.3g} {card['unit']}"
    poor = ", no better than the mean" * (scores["mae"] >= scores["mae_of_mean"])
    return (
        f"On heats that it had not seen, its mean error was {error}{poor}, and "
        f"{scores['coverage']:.0%} of tests fell inside its 95% interval."
    )


def show_physics(case: Case) -> None:
    entries = (
        (
            case.form.variables[name].label,
            "unknown" if pd.isna(value) else quantity(case, name, value),
            _ORIGINS.get(origin, ""),
        )
        for name, value, origin, _ in case.derived.itertuples(index=False)
    )
    if derived := list(entries):
        figures(derived, "scc-derived")
    for doubt in case.warnings:
        ui.warning(doubt)


def show_workings(case: Case) -> None:
    computed = case.derived[case.derived["origin"].isin(["derived", "unavailable"])]
    labels = (case.form.variables[name].label for name in computed["name"])
    workings = [f"{label}: {how}" for label, how in zip(labels, computed["how"], strict=True)]
    for title, lines in (("Assumed", case.assumed), ("How it was computed", workings)):
        if lines:
            st.markdown(f"**{title}**")
            ui.caption("\n".join(f"• {line}" for line in lines))

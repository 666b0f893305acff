"""Which melt each test was made on."""

import hashlib
import re

import numpy as np
import pandas as pd

from sccdb.etl.batch import Batch
from sccdb.etl.descriptor import Descriptor
from sccdb.etl.records import Records, groups, pattern_ids
from sccdb.schemas.common import ELEMENTS

# With fewer elements than this, equal figures in two papers are a coincidence.
ELEMENTS_THAT_NAME_A_HEAT = 3
_WHOLE_WT_PCT = 95
_TABLE_OR_FIGURE = re.compile(r"(?i)(table|tab\.|fig(ure|\.)?) ?\w{1,4}")


def identify(
    records: Records, source_id: str, descriptor: Descriptor
) -> tuple[np.ndarray, pd.DataFrame, pd.DataFrame]:
    """Each test's heat id, each heat's reported compositions, and heats that may be one."""
    composition = {
        name: np.where(records.reported(name) & (records[name] > 0), records[name], np.nan)
        for name in ELEMENTS
        if name in records.values
    }
    labels = {name: records[name] for name in ("reference", "doi", "heat_label", "alloy")}
    patterns = pattern_ids(records.size, [*composition.values(), *map(records.comparable, labels)])
    firsts = np.unique(patterns, return_index=True)[1]
    distinct = pd.DataFrame({name: values[firsts] for name, values in composition.items()}, firsts)
    aliases = {
        (a.heat.casefold(), (a.reference or "").casefold()): a.same_as for a in descriptor.aliases
    }
    named = [
        _heat(amounts, source_id, aliases, **{name: texts[test] for name, texts in labels.items()})
        for test, amounts in zip(firsts, _analyses(distinct), strict=True)
    ]
    distinct[["heat_id", "basis"]] = pd.DataFrame(named, firsts, ["heat_id", "basis"])
    distinct["alloy"] = labels["alloy"][firsts]
    # One label on two alloys is two heats, unless one of the names is a slip.
    labelled = distinct[distinct["basis"] == "label"]
    shared = labelled[labelled.groupby("heat_id")["alloy"].transform("nunique") > 1].dropna(
        subset="alloy"
    )
    distinct.loc[shared.index, "heat_id"] = shared["heat_id"] + " (" + shared["alloy"] + ")"
    ids = distinct["heat_id"].to_numpy(object)[patterns]
    split = distinct.loc[labelled.index, "heat_id"]
    below = _continuing(records, composition | {name: _numbered(records, name) for name in labels})
    links = pd.DataFrame(
        {
            "heat_id": [*ids[below], *split],
            "other_heat_id": [
                *ids[below - 1],
                *split.groupby(labelled["heat_id"]).transform("first"),
            ],
        }
    )
    links = links[links["heat_id"] != links["other_heat_id"]]
    return ids, distinct.drop_duplicates(), links.drop_duplicates()


def _numbered(records: Records, name: str) -> np.ndarray:
    return np.where(records.known(name), records.comparable(name), np.nan)


def _continuing(records: Records, identity: dict[str, np.ndarray]) -> np.ndarray:
    """Rows that say nothing new of their heat. Papers often give such things on the first only."""
    same = np.ones(max(records.size - 1, 0), bool)
    for name, values in identity.items():
        blank = np.isnan(values) | records.of_rule(name, lambda rule: rule.name == "source")
        same &= blank[1:] | (values[1:] == values[:-1])
    return np.flatnonzero(same) + 1


def _analyses(composition: pd.DataFrame) -> list[dict[str, float]]:
    names = list(composition.columns)
    return [
        {name: value for name, value in zip(names, row, strict=True) if value > 0}
        for row in composition.to_numpy().tolist()
    ]


def _heat(
    analysis: dict[str, float],
    source_id: str,
    aliases: dict[tuple[str, str], str],
    *,
    reference: str,
    doi: str | None,
    heat_label: str | None,
    alloy: str | None,
) -> tuple[str, str]:
    local = (heat_label or alloy or "").casefold()
    for owner in (reference, doi, ""):
        if owner is not None and (alias := aliases.get((local, owner.casefold()))):
            return f"alias/{alias.casefold()}", "alias"
    if _TABLE_OR_FIGURE.fullmatch(reference):
        reference = source_id
    # "[3]" means a different paper in each source.
    named = reference == source_id or re.search(r"[^\W\d]{4}", reference)
    paper = doi or (reference if named else f"{source_id} {reference}")
    paper = doi or " ".join(re.findall(r"[\w-]+", paper.casefold()))
    scope = paper if doi or len(paper) <= 40 else f"{paper[:30].strip()}~{_digest(paper)[:6]}"
    if heat_label:
        return f"{scope}/heat {local}", "label"
    figures = _digest(" ".join(f"{name}={amount:.10g}" for name, amount in analysis.items()))
    if len(analysis) >= ELEMENTS_THAT_NAME_A_HEAT or sum(analysis.values()) > _WHOLE_WT_PCT:
        return f"composition/{figures}", "composition"
    if analysis:
        return f"{scope}/{f'{local} {figures}'.strip()}", "composition"
    return (f"{scope}/{local}", "alloy") if alloy else (f"{scope}/unknown", "nothing")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def check_labels(batch: Batch) -> None:
    """A blank among a reference's heat labels is often a label that was not repeated."""
    labelled, tests = batch.records.known("heat_label"), np.arange(batch.records.size)
    for paper in groups(tests, [batch.records.comparable("reference")]) if labelled.any() else ():
        labels = batch.records["heat_label"][paper[labelled[paper]]]
        # The blocks of a paper's table: a label, then blanks, then the next label.
        starts = np.flatnonzero(labelled[paper])
        in_blocks = labelled[paper[0]] and (np.diff(starts) > 1).sum() * 2 >= len(starts)
        if in_blocks and len(set(labels)) == len(labels):
            # Each heat's other tests would land in other folds, and flatter every score.
            source = batch.field_of("heat_label", paper[0])
            assert source
            message = "Each heat is named once, above rows that name none."
            fix = f"If a blank repeats the label above, add --fill-down '{source.label}';"
            fix += " if not, give each blank a label."
            batch.findings.append(source.finding("labels-not-repeated", message, fix))
        elif len(labels):
            message = "Blank, though other tests of this reference name their heat."
            fix = "Repeat the label; otherwise the test counts as another heat."
            batch.flag("unlabelled-heat", "heat_label", paper[~labelled[paper]], message, fix)

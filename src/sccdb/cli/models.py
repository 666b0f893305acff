"""Commands that train, list and use models."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sccdb.cli.shared import (
    ColumnOption,
    Format,
    FormatOption,
    ReleaseOption,
    SetOption,
    SheetOption,
    UnitOption,
    pairs,
    print_rows,
    printable,
    progress,
    say,
    workspace,
)
from sccdb.workspace.modelling import is_curve, list_models, load_model
from sccdb.workspace.store import NoWorkspace
from sccdb.zoo import registry

if TYPE_CHECKING:
    import pandas as pd

    from sccdb.workspace.predictor import Predictor

app = typer.Typer()

ModelArgument = Annotated[
    str, typer.Argument(help="A trained model's name or folder, or a curve such as mrp-55.")
]


def find_model(name: str) -> "Predictor":
    """A curve or a model's folder needs no workspace."""
    try:
        return load_model(name) if is_curve(name) else workspace().model(name)
    except NoWorkspace:
        return load_model(name)


def print_frame(frame: "pd.DataFrame", format: Format) -> None:
    print_rows([str(column) for column in frame], frame.itertuples(index=False), format)


def print_scores(scores: "pd.DataFrame") -> None:
    """As a table for people, to three significant figures."""
    print_frame(
        scores.map(lambda v: float(f"{v:.3g}") if isinstance(v, float) else v), Format.table
    )


def feature_names(options: list[str] | None) -> list[str]:
    return [part.strip() for option in options or () for part in option.split(",")]


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


@app.command()
def train(
    view: Annotated[str, typer.Argument(help="A task view, a kind, or a view in views/.")],
    model: Annotated[
        str | None,
        typer.Option(
            help=f"For a number: {', '.join(registry.names())}; by default {registry.DEFAULT}. "
            f"For a yes or no: {', '.join(registry.CLASSIFIERS)}; by default "
            f"{registry.DEFAULT_CLASSIFIER}."
        ),
    ] = None,
    target: Annotated[str | None, typer.Option(help="The column to predict.")] = None,
    where: Annotated[str | None, typer.Option(help="A SQL condition on the rows.")] = None,
    hold_out: Annotated[
        str, typer.Option(help="Besides heats, score on an unseen reference, laboratory or row.")
    ] = "heat",
    feature: Annotated[
        list[str] | None, typer.Option(help="An input, in place of the usual ones. Repeatable.")
    ] = None,
    transform: Annotated[str | None, typer.Option(help="identity, log10 or boxcox.")] = None,
    setting: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A model's setting. Repeatable.")
    ] = None,
    require: Annotated[
        list[str] | None,
        typer.Option(
            metavar="'PARENT->CHILD'", help="An arc that a network must have. Repeatable."
        ),
    ] = None,
    forbid: Annotated[
        list[str] | None,
        typer.Option(metavar="'A->B'", help="No arc between these, either way. Repeatable."),
    ] = None,
    tune: Annotated[
        bool, typer.Option("--tune", help="Search for settings, in each fold.")
    ] = False,
    trials: Annotated[int | None, typer.Option(help="Tune, with this many trials a stage.")] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Tune, on this Ray cluster.")
    ] = None,
    validate: Annotated[bool, typer.Option(help="Cross-validate for the card.")] = True,
    name: Annotated[str | None, typer.Option(help="Its folder under models/.")] = None,
    seed: Annotated[int, typer.Option(help="For the folds and the model.")] = 0,
    release: ReleaseOption = None,
) -> None:
    """Train a model, and score it on heats that it has not seen.

    Example: scc train scw_oxidation --where "temperature_c < 650"
    """
    settings = {key: _json_or_text(value) for key, value in pairs(setting).items()}
    settings |= {key: arcs for key, arcs in (("require", require), ("forbid", forbid)) if arcs}
    with progress(f"Training on {view}") as update:
        trained = workspace().train(
            view,
            model,
            target,
            where,
            hold_out,
            validate,
            feature_names(feature),
            name,
            seed,
            transform=transform,
            settings=settings,
            tune=tune,
            trials=trials,
            cluster=cluster,
            release=release,
            progress=update,
        )
    print(printable(str(trained)))
    say(f"\nSaved in {trained.path}, with its card. Next: scc predict {trained.name} FILE")
    if trained.can_infer:
        say(f"Or ask its network: scc infer {trained.name} 'COLUMN=VALUE UNIT' ...")


@app.command()
def models(
    model: Annotated[str | None, typer.Argument(help="Print this model's card.")] = None,
    format: FormatOption = Format.table,
) -> None:
    """List the trained models and the published curves, or print one model's card.

    Example: scc models mrp-55
    """
    from sccdb.zoo.card import markdown

    if model:
        card = find_model(model).card
        print(json.dumps(card, indent=1) if format is Format.json else printable(markdown(card)))
        return
    try:
        listing = workspace().models()
    except NoWorkspace:
        listing = list_models()
    # A program that reads CSV or JSON is owed the same columns every time.
    print_frame(listing.dropna(axis=1, how="all") if format is Format.table else listing, format)


@app.command()
def predict(
    model: ModelArgument,
    file: Annotated[Path, typer.Argument(help="A table of conditions, one a row.")],
    quantile: Annotated[
        list[float] | None, typer.Option(help="A further quantile, such as 0.75. Repeatable.")
    ] = None,
    known: Annotated[
        Path | None, typer.Option(help="A table of results already measured on the same heats.")
    ] = None,
    sheet: SheetOption = None,
    column: ColumnOption = None,
    unit: UnitOption = None,
    constant: SetOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Predict for each row of a table, with a 95% interval and whatever was assumed.

    Example: scc predict scw_oxidation conditions.csv --quantile 0.95
    """
    from sccdb.zoo.card import SIMULATED
    from sccdb.zoo.explain.subject import within_sentence

    chosen = find_model(model)
    answer = chosen.predict(
        file,
        quantiles=quantile or (),
        known=known,
        sheet=sheet,
        columns=pairs(column),
        units=pairs(unit),
        constants=pairs(constant),
    )
    for warning in answer.attrs["warnings"]:
        say(warning)
    target = chosen.problem.target
    if chosen.path is None:
        say(f"{chosen}\n")
    elif chosen.yes_no:
        say(f"The probability of {within_sentence(target.label)}, with a 95% interval.")
    else:
        say(f"{target.heading}, with a 95% interval.")
    if chosen.simulated:
        say(SIMULATED)
    if outside := int((~answer["in_domain"]).sum()):
        say(f"{outside} of {len(answer)} rows are outside the model's domain; see `reason`.")
    if not chosen.yes_no:
        answer.insert(0, "unit", target.unit)
    print_frame(answer.reset_index(names="row"), format)

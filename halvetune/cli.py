"""The commands. Each is thin, and imports what it needs only when it runs."""

import gc
import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from halvetune import api
from halvetune.commands.init import MODELS
from halvetune.ui.boundary import Output, answering
from halvetune.ui.wording import printable

app = typer.Typer(
    help="Tune any scikit-learn-compatible model from a YAML spec by successive halving.",
    epilog="Example: halvetune init churn.csv --target churned && halvetune run tune.yaml",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

SpecFile = Annotated[Path, typer.Argument(metavar="SPEC", help="The YAML spec.")]
RunDir = Annotated[Path, typer.Argument(metavar="DIR", help="The run's folder.")]
Table = Annotated[Path, typer.Argument(metavar="DATA", help="A CSV, TSV, Parquet or .xlsx file.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the spec; may be repeated."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="Fits at a time. Default: the CPUs this process may use."),
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"halvetune {version('halvetune')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


@app.command(epilog="Example: halvetune init churn.csv --target churned --model forest")
def init(
    table: Table,
    target: Annotated[list[str], typer.Option(metavar="COL", help="The column to predict.")],
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"One of {', '.join(MODELS)}. Default: hgb, or linear for text alone.",
            autocompletion=lambda: list(MODELS),
        ),
    ] = None,
    task: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="classification or regression. Default: by the target."),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The new spec.")] = Path("tune.yaml"),
    overrides: Overrides = None,
) -> None:
    """Look at a table, and write a spec that runs as it is."""
    with answering() as output:
        with api.collector_paused():
            from halvetune.commands.init.writing import write_spec

        text = write_spec(
            table, target[0] if len(target) == 1 else target, out, model, task, overrides or ()
        )
        print(printable(text), file=output.stream, flush=True)
        _tell(f"Wrote {out}. Next: halvetune run {shlex.quote(str(out))}")


@app.command(epilog="Example: halvetune plan tune.yaml --set n_candidates=200 --estimate")
def plan(
    spec: SpecFile,
    overrides: Overrides = None,
    as_json: AsJson = False,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Time a few fits, and predict the run's time.")
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Check a spec, and print what running it would do."""
    with answering(as_json) as output:
        output.plan(api.plan(spec, overrides=overrides or (), estimate=estimate, jobs=jobs))


@app.command(epilog="Example: halvetune run tune.yaml --set time_budget=5m --min-score 0.9")
def run(
    spec: SpecFile,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run's folder. Default: runs/<name>-<fingerprint>."),
    ] = None,
    jobs: Jobs = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Show no progress.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start the folder's run again.")] = False,
    min_score: Annotated[
        float | None, typer.Option(metavar="X", help="Exit 4 if the winner scores below this.")
    ] = None,
    from_run: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="Enter that run's winner, and never cut it."),
    ] = None,
    max_drop: Annotated[
        float | None,
        typer.Option(metavar="X", help="Exit 4 if the score is this far below that of --from."),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Fit on this Dask cluster, such as tcp://HOST:8786."),
    ] = None,
) -> None:
    """Search, refit the winner and write the results. Run it again to go on."""
    # This process fits nothing, and idle BLAS threads would spin on the fork server's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with answering(as_json) as output:
        summary = api.run(
            spec,
            out=out,
            jobs=jobs,
            overrides=overrides or (),
            fresh=fresh,
            min_score=min_score,
            from_run=from_run,
            max_drop=max_drop,
            cluster=cluster,
            watcher=Output.progress(quiet),
        )
        output.summary(summary)


@app.command(epilog="Example: halvetune show runs/churn --json")
def show(folder: RunDir, as_json: AsJson = False) -> None:
    """Print a finished, running or interrupted run."""
    with answering(as_json) as output:
        from halvetune.results.stored import StoredRun

        stored = StoredRun.open(folder)
        output.summary(stored.summary, stored.plan)


@app.command(epilog="Example: halvetune report runs/churn")
def report(folder: RunDir) -> None:
    """Write a run's report: one HTML file that works offline."""
    with answering() as output:
        from halvetune.ui.report import write_report

        with api.collector_paused():
            print(printable(write_report(folder)), file=output.stream)


@app.command(epilog="Example: halvetune predict runs/churn new.csv --out scored.csv --proba")
def predict(
    folder: RunDir,
    table: Table,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .parquet file to write.")],
    proba: Annotated[bool, typer.Option("--proba", help="Add each class's probability.")] = False,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="Copy a column to the output; may be repeated."),
    ] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key under data.read."),
    ] = None,
    allow_unseen: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="Accept a column of mostly new categories."),
    ] = None,
) -> None:
    """Predict new rows with a run's winner."""
    with answering() as output:
        with api.collector_paused():
            from halvetune.commands.predict.predictions import write_predictions

        for note in write_predictions(
            folder,
            table,
            out,
            proba=proba,
            keep=keep or (),
            overrides=overrides or (),
            allow_unseen=allow_unseen or (),
        ):
            _tell(f"note: {note}")
        print(printable(out), file=output.stream)


@app.command(epilog="Example: halvetune schema > halvetune.schema.json")
def schema() -> None:
    """Print the spec's JSON Schema, for completion in editors."""
    with answering() as output:
        from pydantic.json_schema import GenerateJsonSchema

        from halvetune.spec import Spec

        output.json({"$schema": GenerateJsonSchema.schema_dialect, **Spec.model_json_schema()})


def _tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def main() -> None:
    try:
        app(prog_name="halvetune")
    finally:
        gc.freeze()  # Or Python spends a tenth of a second, at exit, on the libraries' objects.

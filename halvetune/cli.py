"""The commands. Each is thin, and imports what it needs only when it runs."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from halvetune import api
from halvetune.ui.boundary import Output, answering

app = typer.Typer(
    help="Tune any scikit-learn-compatible model from a YAML spec by successive halving.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

SpecFile = Annotated[Path, typer.Argument(metavar="SPEC", help="The YAML spec.")]
RunDir = Annotated[Path, typer.Argument(metavar="DIR", help="The run's folder.")]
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


@app.command(epilog="Example: halvetune plan tune.yaml --set n_candidates=200")
def plan(spec: SpecFile, overrides: Overrides = None, as_json: AsJson = False) -> None:
    """Check a spec, and print what running it would do."""
    with answering(as_json) as output:
        output.plan(api.plan(spec, overrides=overrides or ()))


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
) -> None:
    """Search, refit the winner and write the results. Run it again to go on."""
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
            watcher=None if quiet else Output.progress(),
        )
        output.summary(summary)


@app.command(epilog="Example: halvetune show runs/churn --json")
def show(folder: RunDir, as_json: AsJson = False) -> None:
    """Print a finished, running or interrupted run."""
    with answering(as_json) as output:
        from halvetune.ui import show_view

        show_view.show(folder, output)


@app.command(epilog="Example: halvetune report runs/churn")
def report(folder: RunDir) -> None:
    """Write a run's report, one HTML file that works offline, and print its path."""
    with answering(as_json=False):
        from halvetune.ui.report import write_report

        path = write_report(folder)
    print(path)


def main() -> None:
    try:
        app(prog_name="halvetune")
    finally:
        gc.freeze()  # Or Python spends a tenth of a second, at exit, on the libraries' objects.

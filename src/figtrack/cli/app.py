"""Which function is which command."""

import typer

from figtrack.cli import data, evaluation, experiments, stored, tools


def _group(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


app = _group("A benchmark harness for tracking-by-segmentation.")
app.command("eval")(evaluation.evaluate)
app.command()(evaluation.score)
app.command()(stored.report)
app.command()(stored.export)
app.command()(tools.track)
app.command()(experiments.tables)
app.command()(experiments.regress)
app.command()(experiments.tune)
app.command()(tools.bench)
app.command("list")(tools.list_all)

_data = _group("Check or download a dataset.")
_data.command()(data.check)
_data.command()(data.download)
app.add_typer(_data, name="data")

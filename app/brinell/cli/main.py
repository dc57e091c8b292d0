"""The ``brinell`` command."""

import atexit
import gc
import logging
import os
import sys
import warnings

import typer

from brinell.cli import diagnose, evaluate, fetch, keys, operate, simulate, train, upload
from brinell.cli.options import printable
from brinell.errors import BrinellError

app = typer.Typer(
    help="Diagnose rolling-bearing faults from accelerometer data.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    operate.serve,
    diagnose.diagnose,
    train.train,
    evaluate.evaluate,
    upload.upload,
    simulate.simulate,
    fetch.fetch,
    operate.worker,
    operate.health,
    operate.notify_test,
    operate.backup,
    operate.restore,
):
    app.command()(command)
app.add_typer(keys.app, name="keys")


@app.callback(invoke_without_command=True)
def _version(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    if version:
        import brinell

        print(brinell.__version__)
        raise typer.Exit


def main() -> None:
    # The matrices are small, work is spread over threads already, and sums keep one order.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    if not sys.warnoptions:  # What a user needs to know is in the answer, or in the error.
        warnings.simplefilter("ignore")
    logging.getLogger().addHandler(logging.NullHandler())
    gc.set_threshold(100_000)  # Importing makes many objects and no garbage.
    atexit.register(gc.freeze)  # Nor is any worth collecting at the exit.
    try:
        app(prog_name="brinell")
    except (BrinellError, OSError) as error:
        sys.exit(f"error: {printable(str(error))}")

"""Options that several commands share, and the terminal."""

import os
import signal
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from unicodedata import category

from rich.console import Console
from rich.table import Table
from typer import Argument, Option

from brinell.errors import InvalidInputError

if TYPE_CHECKING:
    from brinell.store.database import Database


# Names and labels are the user's text, so nothing is read as markup.
out = Console(
    markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200
)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

DataDir = Annotated[Path | None, Option(help="Where the SQLite database lives.")]
DatabaseUrl = Annotated[
    str | None, Option(help="A postgresql:// URL. With a password, set BRINELL_DATABASE_URL.")
]
Manifest = Annotated[Path, Argument(help="A table of files, with at least file, rpm and label.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Url = Annotated[str, Option(envvar="BRINELL_URL", help="The service's address.")]
Key = Annotated[
    str | None,
    Option(envvar="BRINELL_KEY", help="A key. Prefer BRINELL_KEY, which ps does not show."),
]
DEFAULT_URL = "http://127.0.0.1:8000"


def open_database(data_dir: Path | None, database_url: str | None) -> Database:
    from brinell.settings import Settings
    from brinell.store.database import Database

    return Database.open(Settings.load(data_dir=data_dir, database_url=database_url))


def check_folder(output: Path | None) -> None:
    """Find out before the work is done."""
    if output and not output.parent.is_dir():
        raise InvalidInputError(f"cannot write {output}: there is no folder {output.parent}")


def end_at_once_on_ctrl_c() -> None:
    """For work in threads, which Python would wait for. It stores nothing until it is done."""

    def end(*_: object) -> None:
        os.write(2, b"\x1b[?25h" * err.is_terminal + b"\nAborted.\n")  # A bar hides the cursor.
        os._exit(130)

    signal.signal(signal.SIGINT, end)


def tell_notes(line: int, notes: Iterable[str]) -> None:
    for note in notes:
        err.print(printable(f"line {line}: {note}"), soft_wrap=True)


def tell_a_person(words: str) -> None:
    if err.is_terminal:
        err.print(words)


def with_progress[Item](items: Sequence[Item], doing: str) -> Iterable[Item]:
    if not err.is_terminal:
        return items
    from rich.progress import track

    return track(items, doing, console=err, transient=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*("-" if cell is None else printable(str(cell)) for cell in row))
    out.print(table)


def printable(text: str) -> str:
    """A file's name or header may hold escape codes, which a terminal would obey."""
    return "".join(
        character if character.isprintable() or category(character) == "Zs" else "?"
        for character in text
    )

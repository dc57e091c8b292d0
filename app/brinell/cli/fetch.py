"""Downloading a public data set."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from brinell.cli.options import with_progress


def fetch(
    dataset: Annotated[Literal["cwru"], Argument(help="The data set.")],
    folder: Annotated[
        Path, Argument(help="Where to put it. Files that are there already are only checked.")
    ] = Path("cwru"),
    url: Annotated[str | None, Option(help="A mirror of the original site.")] = None,
    offline: Annotated[
        bool, Option(help="Download nothing; list the files that are there.")
    ] = False,
) -> None:
    """Download the CWRU bearing recordings, check them, and write manifests."""
    from brinell.recordings import cwru

    records = [r for r in cwru.records() if not offline or (folder / r.name).exists()]
    for record in with_progress(records, "Fetching"):
        cwru.retrieve(record, folder, url or cwru.URL)
    for manifest in cwru.write_manifests(records, folder):
        print(f"Wrote {manifest}.")

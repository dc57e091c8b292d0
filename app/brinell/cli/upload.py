"""Uploading a manifest's recordings to a running service."""

import io
from typing import Annotated
from urllib.parse import quote

from typer import Option

from brinell.cli.options import DEFAULT_URL, Key, Manifest, Url, tell_notes, with_progress


def upload(
    manifest: Manifest,
    dataset: Annotated[str, Option(help="The data set to add them to.")],
    url: Url = DEFAULT_URL,
    key: Key = None,
    other_channels: Annotated[
        bool, Option(help="Also send the manifest's other_channels, for a multichannel recipe.")
    ] = False,
) -> None:
    """Upload labelled recordings. It is safe to repeat: each is stored once."""
    import numpy as np

    from brinell.cli.client import Client
    from brinell.recordings.manifest import read_manifest
    from brinell.recordings.table import at_line

    client, entries, added = Client(url, key), read_manifest(manifest), 0
    for entry in with_progress(entries, "Uploading"):
        samples, fields, _, notes = entry.signal(other_channels=other_channels)
        tell_notes(entry.line, notes)
        file = io.BytesIO()
        np.save(file, samples)
        form = fields | entry.annotation.model_dump(exclude_none=True) | {"channel": "all"}
        form |= {"bearing": entry.bearing} if entry.bearing else {}
        with at_line(entry.line):
            path = f"/v1/datasets/{quote(dataset, safe='')}/recordings"
            added += client.call("POST", path, data=form, files={"file": file}).status_code == 201
    print(f"Added {added} recordings to {dataset}; {len(entries) - added} were there already.")

"""Training a model from a manifest, with no server."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rich.progress import Progress, TaskID
from typer import Option

from brinell.cli import options
from brinell.cli.options import DatabaseUrl, DataDir, Json, Manifest, err, out
from brinell.errors import ConflictError

if TYPE_CHECKING:
    from brinell.detectors.fingerprint.model import Model
    from brinell.recordings.capture import Recording


def read_recordings(manifest: Path, *, other_channels: bool) -> list[Recording]:
    from brinell.findings.labels import label_key
    from brinell.recordings.capture import waveform_digest
    from brinell.recordings.manifest import read_manifest
    from brinell.recordings.table import at_line
    from brinell.service.training.datasets import check_trainable

    entries = read_manifest(manifest)
    # A model takes one number of channels, so others are read only if every row has them.
    other_channels &= all("other_channels" in entry.cells for entry in entries)
    recordings: dict[str, Recording] = {}
    labels: dict[str, str] = {}
    for entry in options.with_progress(entries, "Reading"):
        recording = entry.recording(other_channels=other_channels)
        options.tell_notes(entry.line, recording.capture.notes)
        with at_line(entry.line):
            capture, label = check_trainable(recording).capture, label_key(recording.label)
            recordings.setdefault(capture.digest(), recording)
            if labels.setdefault(waveform_digest(capture.samples[0]), label) != label:
                raise ConflictError("an earlier line has the same samples under another label")
    return list(recordings.values())


@contextmanager
def progress_bars(title: str) -> Iterator[Callable[[Any, float], None]]:
    """One bar for each key that is reported, titled by formatting that key."""
    with Progress(console=err, transient=True, disable=not err.is_terminal) as bars:
        tasks: dict[Any, TaskID] = {}

        def report(key: Any, done: float) -> None:
            if key not in tasks:
                tasks[key] = bars.add_task(title.format(key), total=1)
            bars.update(tasks[key], completed=done)

        yield report


def train(
    manifest: Manifest,
    model: Annotated[str, Option(help="The model to add a version to.")],
    rpm: Annotated[float | None, Option(help="Retune this speed and keep the others.")] = None,
    recipe: Annotated[str | None, Option(help="Default vmd-arcmde; see docs/methods.md.")] = None,
    optimizer: Annotated[str | None, Option(help="lcpgwo, gwo, lcpgwo-printed or none.")] = None,
    modes: Annotated[str | None, Option(help="K, or 'auto' to watch the centres.")] = None,
    seed: Annotated[int, Option(help="The same seed gives the same model.")] = 0,
    healthy_labels: Annotated[
        str | None, Option(help="Split by commas; '' for none. Default normal,healthy.")
    ] = None,
    sample_rate: Annotated[float | None, Option(help="The model's rate in Hz.")] = None,
    bearing: Annotated[str | None, Option(help="The machine's. Default: the manifest's.")] = None,
    activate: Annotated[bool, Option(help="Serve it even if a version is active.")] = False,
    as_json: Json = False,
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Train a fingerprint model and store it where the service finds it."""
    from brinell.service.models import versions
    from brinell.service.training import requests, steps
    from brinell.settings import Settings

    fields: dict[str, Any] = {"rpm": rpm, "recipe": recipe, "optimizer": optimizer, "modes": modes}
    fields |= {"seed": seed, "sample_rate_hz": sample_rate, "model": model, "activate": activate}
    options.end_at_once_on_ctrl_c()
    fields["bearing"] = bearing
    if healthy_labels is not None:
        fields["healthy_labels"] = list(filter(str.strip, healthy_labels.split(",")))
    spec = requests.TrainingSpec.parse(
        {k: value for k, value in fields.items() if value is not None}
    )
    recordings = read_recordings(manifest, other_channels=spec.base_recipe().multichannel)
    database = options.open_database(data_dir, database_url)
    with progress_bars("Tuning {:g} rpm") as progress:
        version, trained = steps.train_now(
            database,
            spec,
            recordings,
            manifest.name,
            threads=Settings.load().cores(),
            progress=progress,
        )
    info = versions.get_model(database, model)
    if as_json:
        print(next(each for each in info.versions if each.version == version).model_dump_json())
        return
    _print_report(trained)
    out.print(f"\nStored as version {version} of {model}; version {info.active_version} is active.")


def _print_report(model: Model) -> None:
    reports = [speed.report for speed in model.speeds]
    out.print("On the last third of each recording, which tuning never saw:")
    options.print_table(
        [
            "rpm",
            "Trained",
            "Recipe",
            "K",
            "C",
            "gamma",
            "ACC",
            "ARI",
            "F",
            "NMI",
            "Familiar",
            "Unseen ACC",
        ],
        [
            (
                f"{r.rpm:g}",
                "now" if r.retrained else f"in version {r.carried_from}",
                r.recipe,
                r.modes,
                *(f"{value:.4g}" for value in (r.c, r.gamma)),
                *(
                    f"{getattr(r.held_out, name):.3f}"
                    for name in ("acc", "ari", "f", "nmi", "familiar")
                ),
                r.unseen_bearings.scores and f"{r.unseen_bearings.scores.acc:.3f}",
            )
            for r in reports
        ],
    )
    for note in dict.fromkeys(report.unseen_bearings.note for report in reports):
        out.print(f"Unseen bearings: {note}")
    for report in reports:
        for note in report.notes:
            out.print(options.printable(f"{report.rpm:g} rpm: {note}"))
        if (both := report.comparison) and both.new and both.active:
            out.print(
                f"{report.rpm:g} rpm: ACC {both.new.acc:.3f}; "
                f"version {both.version} has {both.active.acc:.3f}"
            )

"""Diagnosing files, with no server."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from brinell.cli.options import (
    DatabaseUrl,
    DataDir,
    Json,
    check_folder,
    out,
    print_table,
    printable,
    tell_a_person,
    with_progress,
)
from brinell.errors import BrinellError

if TYPE_CHECKING:
    from brinell.diagnosis.results import Diagnosis


def diagnose(
    files: Annotated[
        list[Path], Argument(help="Text, LVM, xlsx, Parquet, WAV, MAT, HDF5, NumPy, TDMS or UFF.")
    ],
    rpm: Annotated[float | None, Option(help="The shaft speed; by default it is sought.")] = None,
    rpm_min: Annotated[float | None, Option(help="The lowest speed to seek.")] = None,
    rpm_max: Annotated[float | None, Option(help="The highest speed to seek.")] = None,
    sample_rate: Annotated[float | None, Option(help="In Hz, unless the file states it.")] = None,
    channel: Annotated[
        list[str] | None, Option(help="A name, a column number from 1, or 'all'. May be repeated.")
    ] = None,
    unit: Annotated[str | None, Option(help="g, mg, m/s2 or unknown.")] = None,
    scale: Annotated[float | None, Option(help="Multiplies counts or volts first.")] = None,
    bearing: Annotated[
        str | None, Option(help="Such as 6309, 'n=9 d=7.94 D=39.04' or 'bpfo=3.58 bpfi=5.42'.")
    ] = None,
    model: Annotated[str | None, Option(help="A fingerprint model.")] = None,
    power_kw: Annotated[float | None, Option(help="Selects the velocity zones.")] = None,
    mounting: Annotated[str | None, Option(help="rigid or flexible.")] = None,
    as_json: Json = False,
    report: Annotated[Path | None, Option(help="Write a self-contained HTML report here.")] = None,
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Diagnose files. The exit code is 1 if any of them could not be diagnosed."""
    from brinell.schema import leave_fields_undescribed

    if not report:
        leave_fields_undescribed()
    from brinell.dsp.jit import telling_of_compiling
    from brinell.recordings.files import read_bytes, read_signal
    from brinell.service.diagnosis.local import local_registry
    from brinell.service.diagnosis.requests import DiagnosisRequest, diagnose_samples
    from brinell.settings import Settings

    check_folder(report)
    settings = Settings.load(data_dir=data_dir, database_url=database_url)
    registry = local_registry(settings)
    given = {"rpm": rpm, "sample_rate_hz": sample_rate, "unit": unit, "scale": scale}
    given |= {"bearing": bearing, "model": model, "details": report is not None}
    given |= {"power_kw": power_kw, "mounting": mounting, "rpm_min": rpm_min, "rpm_max": rpm_max}
    results: list[tuple[str, Diagnosis | str]] = []
    for path in with_progress(files, "Diagnosing"):
        name = str(path)
        try:
            samples, fields, *of_the_file = read_signal(
                read_bytes(path), "|".join(channel or []), given
            )
            request = DiagnosisRequest.parse(fields)
            with telling_of_compiling(tell_a_person):
                results.append((name, diagnose_samples(samples, request, registry, *of_the_file)))
        except BrinellError as error:
            results.append((name, str(error)))

    if as_json:
        for entry in results:
            print(json.dumps(_entry(*entry)))
    else:
        _print_table([(name, each) for name, each in results if not isinstance(each, str)])
    failures = [f"error: {name}: {each}" for name, each in results if isinstance(each, str)]
    for failure in failures:
        print(printable(failure), file=sys.stderr)
    if report:
        from brinell.console.report import Entry, diagnoses_report

        entries = [
            Entry(title=printable(name), error=each)
            if isinstance(each, str)
            else Entry(title=printable(name), diagnosis=each)
            for name, each in results
        ]
        report.write_text(diagnoses_report(entries), encoding="utf-8")
        print(f"Wrote {report}.", file=sys.stderr)
    raise Exit(bool(failures))


def _entry(name: str, result: Diagnosis | str) -> dict[str, object]:
    if isinstance(result, str):
        return {"file": name, "error": result}
    return {"file": name} | result.model_dump(mode="json", exclude={"details"})


def _print_table(results: list[tuple[str, Diagnosis]]) -> None:
    if not results:
        return
    rows = []
    for name, result in results:
        levels = result.indicators
        numbers = (levels.acceleration_rms_g, levels.velocity_rms_mm_s, levels.kurtosis)
        shown = [number and f"{number:.3g}" for number in numbers]
        shown.insert(0, f"{result.speed.rpm:.0f}" if result.speed else None)
        rows.append((name, result.condition, ", ".join(result.faults) or None, *shown))
    print_table(["File", "Condition", "Faults", "rpm", "RMS g", "mm/s", "Kurtosis"], rows)
    for name, result in results:
        out.print("\n" + printable(f"{name}: {result.summary}"), soft_wrap=not out.is_terminal)

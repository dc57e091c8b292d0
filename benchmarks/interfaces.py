"""Each feature through each interface, at two sizes, and the reading of a large file."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import brinell
import numpy as np
import polars as pl
from brinell.recordings.files import read_bytes, read_signal
from playwright.sync_api import sync_playwright

from benchmarks.figures import duration, publish, race
from benchmarks.windows import ims_signal
from tests.harness import RAW, Service

MOVING = "A speed that rises by a fifth"
FEATURES = {
    "Fingerprint": {"sample_rate_hz": 20480, "rpm": 1800, "model": "mfs"},
    "Kinematic": {"sample_rate_hz": 20480, "rpm": 2000, "bearing": "ZA-2115"},
    "No speed and no bearing": {"sample_rate_hz": 20480},
    MOVING: {"sample_rate_hz": 20480, "rpm": 2000, "bearing": "ZA-2115"},
}


def in_the_console(page, path, fields):
    """From pressing Diagnose until the spectra and the waveform are drawn."""
    page.reload()
    page.locator("[name=file]").set_input_files(path)
    page.locator("[name=channel] option").wait_for(state="attached")
    for name, value in (fields | {"unit": "g"}).items():
        control = page.locator(f"[name={name}]")
        control.select_option(value) if name in ("model", "unit") else control.fill(str(value))

    def diagnose():
        page.get_by_role("button", name="Diagnose").click()
        page.wait_for_function(
            "() => document.querySelectorAll('.js-plotly-plot .main-svg').length >= 9 && !document.querySelector('[aria-busy=true]')"
        )

    return diagnose


def row(service, page, name, fields, seconds):
    signal = ims_signal(seconds, fields["sample_rate_hz"])
    if name == MOVING:
        places = np.linspace(0, 1, len(signal))
        turned = (places + 0.1 * places**2) / 1.1
        signal = np.interp(turned, places, signal).astype("f4")
    np.save(path := service.folder / "signal.npy", signal)
    body = json.dumps(fields | {"samples": signal.astype(float).round(6).tolist()})
    options = ["--unit=g"] + [
        f"--{key.replace('_hz', '').replace('_', '-')}={value}" for key, value in fields.items()
    ]
    quick = race(
        lambda: brinell.diagnose(signal, **fields),
        lambda: service.call(
            "POST", "/v1/diagnose", content=signal.tobytes(), params=fields, headers=RAW
        ),
        lambda: service.call("POST", "/v1/diagnose", content=body),
        rounds=20,
    )
    slow = race(
        lambda: service.run("diagnose", path, *options),
        in_the_console(page, path, fields),
        rounds=1,
    )
    return [
        name,
        f"{seconds:g} s",
        duration(quick[0]),
        *(f"{duration(each)} ({each / quick[0]:.1f})" for each in quick[1:]),
        *map(duration, slow),
    ]


def reader_rows(folder):
    signal = np.tile(ims_signal(60, 51200), 2)[:2_900_000].astype(float)
    columns = {"t": np.arange(len(signal)) / 50000, "x": signal, "y": signal[::-1], "z": -signal}
    pl.DataFrame(columns).write_csv(path := Path(folder) / "large.csv", float_precision=5)
    (other := Path(folder) / "padded.csv").write_bytes(path.read_bytes().replace(b",", b" ;"))
    peer, ours, spaced, bare, helped = race(
        lambda: pl.read_csv(path),
        lambda: read_signal(read_bytes(path), "x", {}),
        lambda: read_signal(read_bytes(other), "x", {}),
        lambda: subprocess.run([sys.executable, "-c", "import typer"], check=True),
        lambda: subprocess.run(
            [sys.executable, "-m", "brinell", "--help"], check=True, capture_output=True
        ),
    )
    np.save(short := Path(folder) / "short.npy", signal[:102400])
    options = ["--sample-rate=51200", "--rpm=2000", "--bearing=ZA-2115", "--unit=g"]
    imports, diagnosed = race(
        lambda: subprocess.run(
            [sys.executable, "-c", "import numpy, scipy.fft, numba, pydantic, typer"], check=True
        ),
        lambda: Service(Path(folder) / "empty").run("diagnose", short, *options),
    )
    cases = [
        (
            f"A CSV of {path.stat().st_size / 1e6:.0f} MB, against `polars.read_csv` alone",
            peer,
            ours,
        ),
        ("The same with a space after each number", peer, spaced),
        ("`brinell --help`, against importing Typer alone", bare, helped),
        (
            "`brinell diagnose` of 2 s, against importing numpy, scipy.fft, numba, pydantic and typer",
            imports,
            diagnosed,
        ),
    ]
    return [
        [name, duration(floor), duration(time), f"{time / floor:.2f}"]
        for name, floor, time in cases
    ]


def main():
    with tempfile.TemporaryDirectory() as folder:
        with Service(folder) as service, sync_playwright() as playwright:
            page = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
            ).new_page()
            page.goto(f"{service.url}/#diagnose")
            rows = [
                row(service, page, *feature, seconds)
                for feature in FEATURES.items()
                for seconds in (2, 20)
            ]
        headings = ["Feature", "Capture", "Python", "HTTP, raw", "HTTP, JSON", "Command", "Console"]
        publish("speed", "interfaces", headings, rows)
        publish(
            "speed",
            "floors",
            ["", "Floor", "Brinell", "Over the floor"],
            reader_rows(folder),
        )

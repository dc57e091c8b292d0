"""Each file format through Python, HTTP and the command, small and ten times as large."""

import tempfile
from pathlib import Path

import h5py
import nptdms
import numpy as np
import openpyxl
import polars as pl
import pyuff
import scipy.io
import soundfile
from brinell.recordings.files import read_bytes, read_signal

from benchmarks.figures import duration, publish, race
from benchmarks.windows import ims_signal
from tests.harness import Service

RATE = 20480
FIELDS = {"rpm": 2000, "sample_rate_hz": RATE, "unit": "g"}


def table(signal):
    return pl.DataFrame({"t": np.arange(len(signal)) / RATE, "a": signal})


def write_lvm(path, signal):
    head = f"LabVIEW Measurement\t\nChannels\t1\nDelta_X\t{1 / RATE}\n***End_of_Header***\t\t\n"
    path.write_text(head + table(signal).rename({"t": "X_Value"}).write_csv(separator="\t"))


def write_with_units(path, signal):
    path.write_text("a\n" + "".join(f"{value:.4f} g\n" for value in signal))


def write_with_clock(path, signal):
    micros = 1_700_000_000_000_000 + np.rint(np.arange(len(signal)) * 1e6 / RATE).astype(int)
    clock = pl.Series(micros).cast(pl.Datetime("us"))
    pl.DataFrame({"time": clock, "a": signal}).write_csv(path, separator=";", decimal_comma=True)


def write_xlsx(path, signal):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [("t", "a"), *table(signal).rows()]:
        sheet.append(row)
    book.save(path)


def write_hdf5(path, signal):
    with h5py.File(path, "w") as file:
        file["a"] = signal


def write_tdms(path, signal):
    with nptdms.TdmsWriter(path) as writer:
        for piece in np.array_split(signal, len(signal) // 2048):
            writer.write_segment([nptdms.ChannelObject("run", "a", piece)])


def write_uff(path, signal):
    function = pyuff.prepare_58(
        binary=0, func_type=1, rsp_node=1, rsp_dir=1, ref_node=0, ref_dir=0, data=signal, id1="a",
        x=np.arange(len(signal)) / RATE, abscissa_spacing=1, abscissa_spec_data_type=17,
        ordinate_spec_data_type=12, orddenom_spec_data_type=0,
    )  # fmt: skip
    pyuff.UFF(str(path)).write_datasets(function, mode="overwrite")


WRITERS = {
    "CSV": ("csv", lambda path, signal: table(signal).write_csv(path)),
    "CSV with clock times and decimal commas": ("csv", write_with_clock),
    "CSV with a unit in each cell": ("csv", write_with_units),
    "LVM": ("lvm", write_lvm),
    "xlsx": ("xlsx", write_xlsx),
    "Parquet": ("parquet", lambda path, signal: table(signal).write_parquet(path)),
    "MAT 5": ("mat", lambda path, signal: scipy.io.savemat(path, {"a": signal})),
    "HDF5": ("h5", write_hdf5),
    "WAV": ("wav", lambda path, signal: soundfile.write(path, signal, RATE, "FLOAT")),
    "TDMS": ("tdms", write_tdms),
    "UFF": ("uff", write_uff),
}


def times(service, name, seconds):
    suffix, write = WRITERS[name]
    path, signal = service.folder / f"signal.{suffix}", ims_signal(seconds, RATE).astype(float)
    write(path, signal.round(4))
    assert np.allclose(read_signal(read_bytes(path), None, FIELDS).samples, signal, atol=1e-3)
    return race(
        lambda: read_signal(read_bytes(path), None, FIELDS),
        lambda: service.call(
            "POST", "/v1/diagnose", files={"file": path.read_bytes()}, data=FIELDS
        ),
        lambda: service.run("diagnose", path, "--rpm=2000", f"--sample-rate={RATE}", "--unit=g"),
        rounds=1,
    )


def main():
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), start_worker=False) as own:
        rows = [
            [
                name,
                *(
                    " / ".join(map(duration, pair))
                    for pair in zip(times(own, name, 2), times(own, name, 20), strict=True)
                ),
            ]
            for name in WRITERS
        ]
    headings = ["2 s / 20 s", "Reading alone", "Diagnosis over HTTP", "Command"]
    publish("speed", "formats", headings, rows)

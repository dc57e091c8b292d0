import gzip
import io
import zipfile

import brinell
import hdf5storage
import nptdms
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import pyuff
import scipy.io
import soundfile
from brinell.errors import InvalidInputError, TooLargeError
from brinell.recordings.files import read_channels, read_signal
from hypothesis import given
from hypothesis import strategies as st

RATE = 12800
X = brinell.simulate("inner_race", seconds=0.64).astype(float).round(5)
Y = X[::-1].copy()
T = np.arange(len(X)) / RATE


def text(pattern, *columns, head="", end="\n"):
    return head + "".join(pattern.format(*row) + end for row in zip(*columns, strict=True))


def write_xlsx(path):
    book = openpyxl.Workbook()
    for row in [
        ["Pump 3"],
        [],
        ["Time (ms)", "a (g)"],
        *zip((1000 * T).tolist(), X.tolist(), strict=True),
    ]:
        book.active.append(row)
    book.create_sheet("Notes").append(["taken at the drive end"])
    book.save(path)


def write_tdms(path):
    with nptdms.TdmsWriter(path) as writer:
        stated = {"wf_increment": 1 / RATE, "unit_string": "m/s^2"}
        writer.write_segment([nptdms.ChannelObject("run", "a", X * 9.80665, stated)])


def write_uff(path):
    function = pyuff.prepare_58(
        binary=0, func_type=1, rsp_node=1, rsp_dir=1, ref_node=0, ref_dir=0, data=X, x=T, id1="a",
        abscissa_spacing=1, abscissa_spec_data_type=17, ordinate_spec_data_type=12,
        orddenom_spec_data_type=0, ordinate_axis_units_lab="g",
    )  # fmt: skip
    pyuff.UFF(str(path)).write_datasets(function, mode="add")


NESTED = {"run": {"fs": float(RATE), "sensor": {"a": X * 1000, "unit": "mg"}}}
WRITERS = {
    "a.xlsx": write_xlsx,
    "a.tdms": write_tdms,
    "a.uff": write_uff,
    "a.wav": lambda path: soundfile.write(path, X, RATE, "FLOAT"),
    "a.npy": lambda path: np.save(path, np.column_stack([T, X])),
    "a.npz": lambda path: np.savez_compressed(path, a=X, sample_rate=RATE),
    "v5.mat": lambda path: scipy.io.savemat(path, NESTED, do_compression=True),
    "plain.mat": lambda path: scipy.io.savemat(
        path, NESTED | {"notes": np.array(["a", 1j], object)}
    ),
    "v73.mat": lambda path: hdf5storage.savemat(str(path), NESTED),
    "a.parquet": lambda path: pq.write_table(pa.table({"t": T, "a (g)": X}), path),
    "a.csv": lambda path: path.write_text(text("{},{}", T, X, head="t,a\n")),
}


UNITLESS = ("a.wav", "a.npy", "a.npz", "a.csv")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    for name, write in WRITERS.items():
        write(folder / name)
    return {name: (folder / name).read_bytes() for name in WRITERS}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_diagnosis(saved, name):
    about = {"rpm": 1800, "model": "simulated", "bearing": "ER-12K"}
    samples, fields, *_ = read_signal(
        saved[name], None, about | ({"unit": "g"} if name in UNITLESS else {})
    )
    found, wanted = (
        brinell.diagnose(samples, **fields),
        brinell.diagnose(X, sample_rate_hz=RATE, **about),
    )
    assert fields["sample_rate_hz"] == RATE
    assert found.summary == wanted.summary
    assert found.indicators.model_dump() == pytest.approx(wanted.indicators.model_dump(), rel=1e-4)


CLOCK = [
    f"2024-03-01 23:59:{59.9 + t:09.6f}"
    if t < 0.1 - 1e-9
    else f"2024-03-02 00:00:{t - 0.1 + 1e-12:09.6f}"
    for t in T
]
LVM = "LabVIEW Measurement\t\nWriter_Version\t2\n\nChannels\t1\t\nY_Unit_Label\tg\t\nDelta_X\t7.812500E-5\t\n***End_of_Header***\t\t\nX_Value\tAccel\tComment\n"
TEXTS = {
    "semicolons and decimal commas": (text("{};{}", T, X, head="Zeit;a\n").replace(".", ","), None),
    "a header block": (
        text(
            "{}", X, head="Model: X-200\n2024-01-05 12:00:00\nGain 10\n\nSampling rate: 12.8 kHz\n"
        ),
        None,
    ),
    "a grouped rate": (text("{}", X, head='"Sample Rate (Hz)","12,800"\n'), None),
    "a units row": (text("{}\t{}\t{}", 1000 * T, Y, X, head="Time\tx\ty\nms\tg\tg\n"), "Y"),
    "LabVIEW": (text("\t{}", X, head=LVM, end="\r\n"), None),
    "trailing separators and a ragged first row": (
        text("{} ;{} ;", T, X).replace("\n", "1;2\n", 1),
        None,
    ),
    "aligned with spaces": (text("  {:12.8f}   {:9.5f}  {:9.5f}", T, Y, X), "3"),
    "several time columns": (text("{},{},{},{}", 2 * T, Y, T, X), "4"),
    "an index and a time": (text("{},{},{}", range(len(X)), T, X, head=",time,a\n"), None),
    "rounded times": (text("{:.4f},{}", T, X), None),
    "clock times over midnight": (text("{},{}", CLOCK, X, head="timestamp,a\n"), None),
    "empty rows and a footer": (text("{},{}", T, X, end="\n,\n") + "End of data\n", None),
    "quoted cells": (text('"{}","{}"', T, X, head='"t","a"\n').replace(".", ","), None),
    "unnamed columns from a data frame": (text("{},{}", T, X, head="0,1\n"), None),
    "one column with decimal commas": ("fs = 12800\n" + text("{:.5f}", X).replace(".", ","), None),
    "all in one row": ("fs=12800\n" + ",".join(map(str, X)), None),
    "a row for each channel": (
        "\n".join(";".join(map(str, [n, *v])) for n, v in zip("txy", (T, Y, X), strict=True)),
        "y",
    ),
    "old Mac line ends": (text("{},{}", T, X, end="\r"), None),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", TEXTS)
def test_text_as_people_save_it(form, encoding):
    content, channel = TEXTS[form]
    samples, fields, _, notes = read_signal(content.encode(encoding), channel, {"unit": "g"})
    assert (fields, notes) == ({"sample_rate_hz": RATE, "unit": "g"}, ())
    assert samples[0] == pytest.approx(X)


def test_a_stated_unit_is_used_and_what_the_user_gives_wins():
    content = text("{};{}", T, X, head="t;a [m/s²]\n").encode("cp1252")
    assert read_signal(content, None, {}).fields["unit"] == "m/s2"
    given = {"unit": "g", "sample_rate_hz": 5000}
    assert read_signal(content, None, given).fields == given
    volts = text("{};{}", T, X, head="t;a (V)\n").encode()
    assert [read_signal(volts, None, g).fields["unit"] for g in ({}, {"scale": 50})] == [
        "unknown",
        "g",
    ]


@pytest.mark.parametrize(
    ("head", "wanted"),
    [
        *(
            (f"t,{name}", "m/s2")
            for name in [
                "a m/s2",
                "a in m/s^2",
                "a / m/s²",
                "a_m_s2",
                "a_mps2",
                "acc_ms2",
                "a (m/s2) DE",
                "a\uff08m/s2\uff09",
                "a [m s-2]",
            ]
        ),
        *(
            (f"time (s),a (m/s2)\n{row}", "m/s2")
            for row in ["-----,-----", "float,float", "Max,3.2", "s,-", "0,", "n/a,0.1"]
        ),
        ("Time,Accel\ns,m/s2\nDE,DE", "m/s2"),
        ("EU: m/s2\nt,a", "m/s2"),
        ("t,Acceleration mg", "mg"),
        ("t,a (g) DE", "g"),
        ("t,Voltage", "unknown"),
        *((f"t,{name}", None) for name in ["Velocity mm/s", "Velocity", "vel_mm_s", "Current (A)"]),
    ],
)
def test_a_unit_is_found_however_it_is_written(head, wanted):
    content = text("{},{}", T, X, head=f"{head}\n").encode()
    if wanted:
        assert read_signal(content, None, {}).fields == {"sample_rate_hz": RATE, "unit": wanted}
    else:
        with pytest.raises(InvalidInputError, match="not an acceleration"):
            read_signal(content, None, {})


def test_a_file_takes_a_points_unit_and_scale_only_if_it_states_no_unit():
    point = {"scale": 0.002, "unit": "mg"}
    found = [
        read_signal(text("{},{}", T, X, head=head).encode(), None, {}, point).fields
        for head in ("t,a (g)\n", "t,a\n")
    ]
    assert found == [{"sample_rate_hz": RATE, "unit": "g"}, {"sample_rate_hz": RATE} | point]


def with_cell(cell):
    return text("{},{}", T, [*X[:99], cell, *X[100:]])


@pytest.mark.parametrize(
    ("content", "channel", "cause"),
    [
        (text("{},{},{}", T, X, Y, head="t,x,y\n"), None, r"choose a channel.*2 \(x\), 3 \(y\)"),
        (text("{},{}", T, X), "1", "time, index or frequency column"),
        (text("{},{}", T, X), "z", "not in the file"),
        (text("{}", T), None, "only a time or index"),
        (text("{}", X), None, "sample rate is missing"),
        (text("{},{}", range(len(X)), X), None, "sample rate is missing"),
        (text("{},{}", np.delete(T, 500), X[1:]), None, "gap in 'column 1' after sample 500"),
        (text("{:.4f},{}", np.delete(T, range(500, 520)), X[20:]), None, "gap"),
        (text("{},{}", T % 0.3, X), None, "backwards"),
        (with_cell(""), None, "gap: sample 100"),
        (with_cell("NaN"), None, "gap: sample 100"),
        (with_cell("OVER"), None, "gap: sample 100"),
        (text("{},{}", T, [*X[:5], "OVER", *X[6:]]), None, "gap: sample 6"),
        (text("{},{}", T * 9000, abs(X), head="Frequency (Hz),a\n"), None, "spectrum"),
        (text("{},{}", np.arange(4097) * 1.5625, abs(np.fft.rfft(X))), None, "spectrum"),
        (text("{},{}", T, X, head="t,v (mm/s)\n"), None, "not an acceleration"),
        (
            text("{},{}", (X * 99 + 500).astype(int), (Y * 99 + 500).astype(int)),
            None,
            "could be two columns",
        ),
        ("just some words\nand more", None, "no rows of numbers"),
        ("", None, "empty"),
    ],
    ids=lambda value: value if value and len(value) < 50 else "",
)
def test_refuses_by_name(content, channel, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read_signal(content.encode(), channel, {})


def test_a_compressed_file_cannot_expand_past_the_limit(monkeypatch):
    monkeypatch.setattr("brinell.recordings.channels.MAX_FILE_BYTES", 10**6)
    npz, mat, xlsx, zeros = io.BytesIO(), io.BytesIO(), io.BytesIO(), np.zeros(10**6)
    np.savez_compressed(npz, a=zeros)
    scipy.io.savemat(mat, {"s": {"a": zeros}}, do_compression=True)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(xlsx)
    for file in (npz, mat, xlsx):
        assert file.tell() < 10**5
        with pytest.raises(TooLargeError):
            read_channels(file.getvalue())
    with pytest.raises(InvalidInputError, match="not a kind of file"):
        read_channels(gzip.compress(text("{}", X).encode()))


def test_no_changed_byte_in_a_mat_files_structure_crashes_the_reader():
    file = io.BytesIO()
    scipy.io.savemat(file, {"s": {"a": X[:9], "unit": "g"}, "c": np.array([1.0, "b"], object)})
    outcomes = [
        read_or_refuse(file.getvalue()[:place] + bytes([value]) + file.getvalue()[place + 1 :])
        for place in range(128, file.tell())
        for value in (0, 8, 14, 127, 255)
    ]
    assert 0.3 < np.mean([bool(refusal) for refusal in outcomes]) < 0.9


def test_a_pickle_in_an_archive_is_never_loaded():
    inner, archive = io.BytesIO(), io.BytesIO()
    np.save(inner, np.array([{"a": 1}], object))
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("a.npy", inner.getvalue())
    with pytest.raises(InvalidInputError, match="allow_pickle"):
        read_channels(archive.getvalue())


@pytest.mark.parametrize(
    ("name", "channel", "wanted"),
    [
        ("105.mat", "X105_DE_time", (121265, None, "unknown")),
        ("3001.mat", None, (120801, None, "unknown")),
        ("1800_HIR_GS_BaLo_WA_11lb.Wfm.csv", "3", (40000, 20000, "unknown")),
        ("2004.02.17.08.02.39", "1", (20480, None, "unknown")),
        ("tdms/raw1.tdms", "second chan", (2000, 50000, "unknown")),
        ("uff/Sample_UFF58b_bin.uff", None, "'Pa', which is not an acceleration"),
        ("uff/non_ascii_header.uff", None, "spectrum"),
        ("uff/sample_dataset58_psd.uff", None, "spectrum"),
    ],
)
def test_files_as_instruments_wrote_them(data, name, channel, wanted):
    content = (data / "as_saved" / name).read_bytes()
    if isinstance(wanted, str):
        with pytest.raises(InvalidInputError, match=wanted):
            read_signal(content, channel, {})
    else:
        samples, fields, *_ = read_signal(content, channel, {}, {"sample_rate_hz": 1})
        assert (samples.shape[1], fields["sample_rate_hz"], fields["unit"]) == (
            wanted[0],
            wanted[1] or 1,
            wanted[2],
        )


def read_or_refuse(content):
    try:
        samples, *_ = read_signal(content, "all", {"sample_rate_hz": RATE, "unit": "g"})
    except InvalidInputError as error:
        return str(error)
    assert np.isfinite(samples).all()
    return ""


CELLS = st.sampled_from(
    [
        *',;\t|" \n\n\n\r',
        "1",
        "0",
        "-2.5",
        "3,25",
        "1e999",
        "nan",
        "t",
        "fs=",
        "12:00:00",
        "dt 0",
        "é",
    ]
)


@given(st.lists(CELLS, max_size=12), st.lists(CELLS, max_size=8), st.integers(1, 300))
def test_any_text_is_read_or_refused_for_a_stated_reason(head, line, repeats):
    assert "damaged" not in read_or_refuse("".join(head + line * repeats).encode())


@given(
    st.sampled_from(list(WRITERS)),
    st.lists(st.tuples(st.integers(0, 700), st.integers(0, 255)), max_size=4),
    st.floats(0, 2),
)
def test_a_damaged_file_is_read_or_refused(saved, name, changes, kept):
    content = bytearray(saved[name])
    for place, value in changes:
        content[place] = value
    assert len(read_or_refuse(bytes(content[: int(kept * len(content))]))) < 400

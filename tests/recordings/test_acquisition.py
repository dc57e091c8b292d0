"""Units, rates and losses, in files as each format's specification has them."""

import io
import json

import h5py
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
from brinell.errors import InvalidInputError
from brinell.recordings.capture import Acquisition
from brinell.recordings.files import read_channels, read_signal

from tests.harness import Service
from tests.recordings.test_files import RATE, T, X, Y, text

SI, COUNTS = X * 9.80665, np.rint(X * 3000).astype(np.int16)
STEP = {"wf_increment": 1 / RATE}
LINEAR = {
    "NI_Scaling_Status": "unscaled",
    "NI_Number_Of_Scales": 1,
    "NI_Scale[0]_Scale_Type": "Linear",
    "NI_Scale[0]_Linear_Slope": 1 / 3000,
    "NI_Scale[0]_Linear_Y_Intercept": 0.0,
    "unit_string": "g",
}


def in_memory(write):
    write(file := io.BytesIO())
    return file.getvalue()


def uff(path, values=SI, kind=12, label="NONE", lengths_a_metre=1.0, step=1 / RATE, step_unit="s"):
    sets = [
        pyuff.prepare_58(
            binary=0, func_type=1, rsp_node=1, rsp_dir=1, ref_node=0, ref_dir=0, data=values,
            x=np.arange(len(X)) * step, id1="a", abscissa_spacing=1, abscissa_spec_data_type=17,
            ordinate_spec_data_type=kind, orddenom_spec_data_type=0, ordinate_axis_units_lab=label,
            abscissa_axis_units_lab=step_unit,
        )
    ]  # fmt: skip
    if lengths_a_metre:
        units = {"length": lengths_a_metre, "force": 1.0, "temp": 1.0, "temp_offset": 0.0}
        sets.insert(
            0, pyuff.prepare_164(units_code=9, units_description="own", temp_mode=1, **units)
        )
    pyuff.UFF(str(path)).write_datasets(sets, mode="add")
    return path.read_bytes()


def tdms(values, segments=1, **stated):
    def write(file):
        with nptdms.TdmsWriter(file) as writer:
            for part in np.split(values, segments):
                writer.write_segment([nptdms.ChannelObject("run", "a", part, STEP | stated)])

    return in_memory(write)


def hdf5(values, **attributes):
    def write(file):
        with h5py.File(file, "w") as root:
            root.attrs["fs"] = RATE
            root.create_dataset("run/a", data=values).attrs.update(attributes)

    return in_memory(write)


def structs(path=None):
    channels = np.array([(SI, "m/s^2"), (Y * 1000, "mg")], [("data", object), ("unit", object)])
    if path is None:
        return mat(ch=channels, fs=RATE)
    hdf5storage.savemat(str(path), {"ch": channels, "fs": float(RATE)}, store_python_metadata=False)
    return path.with_suffix(".mat").read_bytes()


def mat(format="5", **variables):
    return in_memory(lambda file: scipy.io.savemat(file, variables, format=format))


def wav(values, subtype):
    return in_memory(lambda file: soundfile.write(file, values, RATE, subtype, format="WAV"))


def parquet(columns, metadata=None, **units):
    table = pa.table(columns)
    fields = [
        f.with_metadata({"unit": units[f.name]}) if f.name in units else f for f in table.schema
    ]
    return in_memory(lambda file: pq.write_table(table.cast(pa.schema(fields, metadata)), file))


def lvm(starts=(0,), *, x_column=True, point="."):
    content = f"LabVIEW Measurement\t\nSeparator\tTab\nDecimal_Separator\t{point}\n***End_of_Header***\t\n"
    for start, values in zip(starts, np.split(X, len(starts)), strict=True):
        head = (
            f"\nChannels\t2\nSamples\t{len(values)}\t{len(values)}\nTime\t10:00:00.5\t10:00:00.5\n"
        )
        head += f"Y_Unit_Label\tg\tg\nX_Dimension\tTime\tTime\nX0\t{start}\t{start}\nDelta_X\t7.8125E-5\t7.8125E-5\n"
        head += "***End_of_Header***\nX_Value\tdrive\tfan\tComment\n"
        pattern = "{:.6f}\t{}\t{}" if x_column else "\t{1}\t{2}"
        content += text(pattern, start + T[: len(values)], values, -values, head=head).replace(
            ".", point
        )
    return content.encode()


def csv(head, *columns):
    return text(",".join(["{}"] * len(columns)), *columns, head=f"{head}\n" * bool(head)).encode()


def xlsx(head, *columns):
    book = openpyxl.Workbook()
    for row in (head, *zip(*columns, strict=True)):
        book.active.append(row)
    return in_memory(book.save)


def followed(values, unit):
    return [f"{value}{unit}" for value in values]


MICROS = np.rint(T * 1e6).astype(int)
CLOCK = MICROS + 59_900_000 + 59 * 60_000_000 + 9 * 3_600_000_000
STAMPS = np.datetime64("2024-05-01", "ns") + np.rint(T * 1e9).astype("m8[ns]")
RIGHT = {
    "UFF in SI": (uff, {}),
    "UFF in inches": (lambda p: uff(p, SI / 0.0254, lengths_a_metre=1 / 0.0254), {}),
    "UFF with a label": (lambda p: uff(p, X, label="g"), {}),
    "UFF timed in ms": (lambda p: uff(p, step=1000 / RATE, step_unit="ms"), {}),
    "TDMS unit description": (lambda _: tdms(SI, NI_UnitDescription="m/s^2"), {}),
    "TDMS scaling": (lambda _: tdms(COUNTS, 4, **LINEAR), {}),
    "TDMS timed in ms": (lambda _: tdms(X, unit_string="g", wf_increment=1000 / RATE, wf_xunit_string="ms"), {}),
    "WAV of 16 bits": (lambda _: wav(COUNTS, "PCM_16"), {"scale": 1 / 3000}),
    "WAV of 24 bits": (lambda _: wav(COUNTS.astype("i4") << 8, "PCM_24"), {"scale": 1 / 3000}),
    "MAT 5 structs": (lambda _: structs(), {"channel": "ch.1.data"}),
    "MAT 7.3 structs": (structs, {"channel": "ch.1.data"}),
    "MAT with a shaft's rate": (lambda _: mat(b={"sr": RATE, "gs": X, "rate": 120}), {"unit": "g"}),
    "MAT with a unit for each column": (lambda _: mat(a=np.c_[Y, SI], units=np.array(["g", "m/s2"], object), fs_khz=12.8), {"channel": "2"}),
    "MAT 4": (lambda _: mat("4", x=X, x_unit="g", fs=RATE), {}),
    "HDF5 attributes": (lambda _: hdf5(SI, units="m/s^2"), {}),
    "HDF5 packed": (lambda _: hdf5(COUNTS, units=np.bytes_("g"), scale_factor=1 / 3000), {}),
    "Parquet with times": (lambda _: parquet({"at": STAMPS, "a": SI}, a="m/s2"), {}),
    "Parquet with settings": (lambda _: parquet({"a": X, "unit": ["g"] * len(X)}, {"sample_rate": "12800"}), {}),
    "Parquet with a list in each row": (lambda _: parquet({"a": [Y, X], "fs": [1000, RATE], "unit": ["mg", "g"]}), {"channel": "2/a"}),
    "Parquet from a historian": (lambda _: parquet({"tag": ["de", "nde"] * len(X), "time": STAMPS.repeat(2), "value": np.c_[X, Y].ravel()}, value="g"), {"channel": "de/value"}),
    "a bracket that is no unit": (lambda _: csv("Time,Pump (DE)\ns,m/s^2", T, SI), {}),
    "a units row beats a bracket": (lambda _: csv("Time,Pump (A)\ns,m/s^2", T, SI), {}),
    "micrometres": (lambda _: csv("t,a (µm/s²)", T, SI * 1e6), {}),
    **{f"time as {name}": (lambda _, name=name: csv(f"{name},a_g", MICROS, X), {}) for name in ("micros", "time_microseconds", "TimeUs", "t [µs]")},
    **{f"a counter of {bits} bits": (lambda _, bits=bits: csv("micros,a_g", (MICROS - 9000) % 2**bits, X), {}) for bits in (16, 32)},
    "clock columns": (lambda _: csv("", CLOCK // 3_600_000_000, CLOCK // 60_000_000 % 60, CLOCK // 10**6 % 60, CLOCK % 10**6, X), {"unit": "g"}),
    "columns that were not asked for": (lambda _: csv("temperature,drive_freq,packet,a (g),note\nfs=12800", 20 + T**2 * 9 + (T > 0.3), 50 + 0 * T, np.arange(len(X)) % 77, X, ["x"] * len(X)), {"channel": "a"}),
    "constant columns": (lambda _: csv("machine,load,state,time,a (g)", 1 + 0 * T, 2 + 0 * T, 0 * T, T, X), {"channel": "a"}),
    "an uptime that jumps": (lambda _: csv("time,uptime,a (g)", T, T + 5 * (T > 0.1), X), {}),
    "a footer of numbers": (lambda _: csv("time,a (g)", T, X) + b"Samples,8192\nMax,9\n", {}),
    "a direction that looks like volts": (lambda _: csv("Unit: g\ntime (s),Motor DE V", T, X), {}),
    "milli-g": (lambda _: csv("t,a (milli-g)", T, X * 1000), {}),
    "a unit in each cell": (lambda _: csv("t,a", T, followed(X, " g")), {}),
    "a unit in each cell of one column": (lambda _: csv("fs=12800", followed(X * 1000, "mg")), {}),
    "a unit in each cell, times too": (lambda _: text("{} ms;{} m/s²", T * 1000, SI, head="t;a\n").replace(".", ",").encode(), {}),
    "a unit in each cell of a row": (lambda _: ("fs=12800\n" + ",".join(followed(X, " g"))).encode(), {}),
    "a unit in each cell of a sheet": (lambda _: xlsx(["t", "a"], T, followed(SI, " m/s2")), {}),
    "a unit after spaces": (lambda _: text("{} {} m/s2", T, SI).encode(), {}),
    "a column of units": (lambda _: csv("t_ms,x,y,unit", T * 1000, SI, Y, ["m/s2"] * len(X)), {"channel": "x|y"}),
    "a column of units in a sheet": (lambda _: xlsx(["t", "a", "unit"], T, SI, ["m/s2"] * len(X)), {}),
    "labels that look like units": (lambda _: csv("point,t,a,direction", ["1H"] * len(X), T, X, ["V"] * len(X)), {"point": {"unit": "g"}}),
    "numbers as names": (lambda _: csv("t,1,2", T, X, Y), {"channel": "2", "unit": "g"}),
    "a data frame's own names": (lambda _: csv(",0", range(len(X)), X), {"sample_rate_hz": RATE, "unit": "g"}),
    "a shaft's rate nearer than the file's": (lambda _: mat(sr=RATE, b={"x": X, "rate": 1800}), {"unit": "g"}),
    "a shaft's rate at a point": (lambda _: mat(x=X, rate=1800), {"point": {"unit": "g", "sample_rate_hz": RATE}}),
    "UFF in Latin-1": (lambda p: uff(p, label="m/s2").replace(b"m/s2", b"m/s\xb2"), {}),
    "Parquet of two recordings": (lambda _: parquet({"file_id": np.repeat([1, 2], len(X)), "a_g": np.r_[Y, X]}, {"fs": "12800"}), {"channel": "2/a_g"}),
    "LVM with no time column": (lambda _: lvm(x_column=False), {"channel": "drive"}),
    "LVM in segments": (lambda _: lvm((0, 0.32), point=","), {"channel": "drive"}),
    "LVM with both": (lambda _: lvm((0, 0.32), x_column=False), {"channel": "drive"}),
}  # fmt: skip


def read(content, channel=None, point=None, **given):
    return read_signal(content, channel, given, point)


@pytest.mark.parametrize("kind", RIGHT)
def test_the_level_and_the_rate_are_right(kind, tmp_path):
    write, options = RIGHT[kind]
    samples, fields, _, notes = read(write(tmp_path / "file"), **options)
    capture = Acquisition.parse(fields).capture(samples)
    assert (capture.sample_rate_hz, capture.calibrated, notes) == (RATE, True, ())
    assert capture.samples[0] == pytest.approx(X - X.mean(), abs=2e-4)


@pytest.mark.parametrize(
    ("write", "note"),
    [
        (lambda p: uff(p, lengths_a_metre=None), "states no unit"),
        (lambda _: tdms(COUNTS), "states no unit"),
        (lambda _: csv("t,accel_x", T, SI * 1000), "states no unit"),
        (lambda _: wav(X, "FLOAT"), "states no unit"),
        (lambda _: csv("t,a (0.01 m/s2)", T, SI * 100), "not understood"),
        (lambda _: csv("t,a\ns,V", T, X), "is in 'V'"),
        (lambda _: csv("t,Accel 100 mV/g", T, X), "states no unit"),
        (lambda _: csv("t,raw 16 g", T, COUNTS), "states no unit"),
        (lambda _: csv("Unit: g\nScale factor: 0.0003\nt,a", T, COUNTS), "was not applied"),
        (
            lambda _: mat(s={"a": COUNTS * 1.0, "unit": "g", "scale": 3e-4, "fs": RATE}),
            "not applied",
        ),
        (lambda _: parquet({"t": T, "a_g": COUNTS}, {"scale": "3e-4"}), "was not applied"),
        (lambda _: hdf5(COUNTS, units="g", gain=3000), "'gain = 3000', which was not applied"),
    ],
)
def test_no_unit_is_guessed(write, note, tmp_path):
    content = write(tmp_path / "file")
    _, fields, _, (said,) = read(content)
    assert (fields["unit"], note in said, "give the unit" in said) == ("unknown", True, True)
    assert read(content, scale=2).fields["unit"] == "g"


@pytest.mark.parametrize(
    ("values", "point", "unit"),
    [(X, "g", "g"), (X, "m/s2", "m/s2"), (COUNTS, "mg", "mg"), (COUNTS, "g", "unknown")],
)
def test_at_a_point_its_unit_applies_where_it_can_be_true(values, point, unit):
    for content in (tdms(values), csv("t,a", T, values)):
        assert read(content, point={"unit": point, "scale": 1}).fields["unit"] == unit


def test_a_rounded_step_yields_to_a_rate_that_fits_it():
    head, times = "Delta_X,0.000020\nUnit: g", (T / 4).round(6)
    assert read(csv(f"{head}\nt,a", times, X))[1::2] == ({"sample_rate_hz": 51200, "unit": "g"}, ())
    alone = csv(f"{head}\na", X)
    assert read(alone, point={"sample_rate_hz": 51200}).fields["sample_rate_hz"] == 51200
    for point in (None, {"sample_rate_hz": RATE}):
        assert "50000 Hz, but the file rounds" in read(alone, point=point).notes[0]


@pytest.mark.parametrize("flags", ["G" * 900, "G" * 500 + "B" + "G" * 399, "g" * 600 + "b" * 300])
def test_a_flag_for_good_is_no_unit(flags):
    rows = "".join(f"{n / 12800:.8f},{np.sin(n):.5f},{flag}\n" for n, flag in enumerate(flags))
    signal = read_signal(f"time,acc [m/s2],quality\n{rows}".encode(), None, {})
    assert (np.size(signal.samples), signal.fields["unit"]) == (900, "m/s2")


def test_cells_with_a_unit_are_not_passed_over_for_a_plain_column():
    with pytest.raises(InvalidInputError, match=r"choose a channel.*2 \(a\), 3 \(temp\)"):
        read(csv("t,a,temp", T, followed(X, " g"), 20 + Y))


def test_a_stated_unit_beats_a_name_and_says_so():
    _, fields, _, (note,) = read(csv("Unit: m/s2\nt,a (g)", T, SI))
    assert (fields["unit"], "the name says 'g'" in note) == ("m/s2", True)


def with_errors(values):
    return xlsx(["fs=12800"], ["a (g)", *values[:90], "#N/A", *values[91:]])


def without_lines(content, first, last):
    lines = content.split(b"\n")
    return b"\n".join(lines[:first] + lines[last:])


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda p: uff(p, kind=11), "'velocity', which is not an acceleration"),
        (lambda p: without_lines(uff(p), 100, 200), "cut short, with 7792 of its 8192"),
        (lambda p: uff(p)[:-400], "cut short"),
        (lambda _: tdms(COUNTS, **LINEAR | {"NI_Scale[0]_Scale_Type": "Own"}), "cannot be applied"),
        (lambda _: lvm((0, 5), x_column=False), "gap after segment 1"),
        (lambda _: csv("fs=25600\nt,a", T, X), "both 12800 and 25600 Hz"),
        (lambda _: csv("time (ticks),a", T, X), "rate is missing"),
        (
            lambda _: csv("t,axis,a", T.repeat(2), ["x", "y"] * len(X), np.c_[X, Y].ravel()),
            "take turns",
        ),
        (lambda _: csv("t,sensor,a", T.repeat(2), [1, 2] * len(X), np.c_[X, Y].ravel()), "turns"),
        (lambda _: csv("angle,a", T * 30, X), "rate is missing"),
        (lambda _: csv("time (s),a", T * 256, X), "states 50 Hz, which is outside"),
        (lambda _: csv("t,a", [*T[:9], "ERROR", *T[10:]], [*X[:9], "ERROR", *X[10:]]), "a gap"),
        (lambda _: csv("fs=12800", followed(X, " mm/s")), "'mm/s', which is not an acceleration"),
        (lambda _: csv("t,a", T, ["900 mg", *followed(X[1:], " g")]), "both 'mg' and 'g'"),
        (lambda _: csv("t,a", T, np.insert(followed(X[1:], " g"), 99, "9 mg")), "gap: sample 100"),
        (lambda _: csv("t,a,unit", T, X, ["g"] * 99 + ["mg"] + ["g"] * 8092), "gap: sample 100"),
        (lambda _: with_errors(X), "gap: sample 91"),
        (lambda _: hdf5(np.r_[X[:9], -9, X], _FillValue=-9.0), "gap: sample 10"),
        (lambda _: mat(velocity=X, unit="g", fs=RATE), "not an acceleration"),
        (lambda _: parquet({"t": T, "a": [*X[:9], None, *X[10:]]}), "gap: sample 10"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused(write, cause, tmp_path):
    with pytest.raises(InvalidInputError, match=cause):
        read(write(tmp_path / "file"), "all")


@pytest.mark.parametrize(
    ("content", "given", "note"),
    [
        (tdms(X, 2)[:-9000], {}, "cut short"),
        (tdms(X, 2)[: len(tdms(X[:4096])) + 10], {}, "cut short"),
        (wav(COUNTS, "PCM_16")[:-5000], {}, "11384 of 16384 bytes"),
        (lvm()[:-9000].rpartition(b"\n")[0], {}, "cut short"),
        (csv("t,a", ["0.0x", *T[1:]], X), {}, "the first 1 could not"),
        (csv("t,a", T, ["OVER", *X[1:]]), {}, "the first 1 could not"),
        (csv("t,a", [*T[:5], "?", *T[6:]], X), {}, "the first 6 could not"),
        (csv("fs=12800\na", ["0.0\xff52", *X[1:]]), {}, "the first 1 could not"),
        (csv("t,a", T, [*X[:-40], *["NaN"] * 40]), {}, "the last 40 could not"),
        (
            csv("t,a", T, X),
            {"sample_rate_hz": "20000"},
            "given 20000 Hz, but the file's own is 12800",
        ),
        (csv("t,a\n#DIV/0!,0.1", T, X), {}, "the first 1 could not"),
        (csv("t,a\nabout 0.0,0.1", T, X), {}, "the first 1 could not"),
        (csv("t,a\nx@!k", T, X), {}, "the first 1 could not"),
        (csv("t,a", T, X) + b"ERROR,ERROR\n", {}, "the last 1 could not"),
        (csv("t,a", T, X) + b"x@!k\n", {}, "the last 1 could not"),
        (csv("t,a", T, [f"{value:e}" for value in X])[:-5], {}, "the last 1 could not"),
        (csv("8192\n12800", X), {"sample_rate_hz": RATE}, "the first 2 could not"),
        (mat(x=X, rate=1800), {}, "could be the shaft's"),
        (csv("t,a (m/s2)", T, SI), {"scale": 2}, "given g, but the file says 'm/s2'"),
        (csv("t,a (m/s2)", T, SI), {}, "given g, but the file says 'm/s2'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_was_lost_or_overruled_is_said(content, given, note):
    (said,) = read(content, "all", unit="g", **given).notes
    assert note in said


def with_empty_rows(places, empty=""):
    return np.insert(X.astype(object), places, empty)


@pytest.mark.parametrize(
    "write",
    [
        lambda places: csv("a_g", with_empty_rows(places)),
        lambda places: csv("a_g", with_empty_rows(places, '""')),
        lambda places: xlsx(["a_g"], with_empty_rows(places, None)),
    ],
    ids=["text", "quoted", "sheet"],
)
def test_empty_rows_may_be_missing_samples_unless_they_are_a_layout(write):
    for places in (range(len(X)), range(0, len(X), 1024), [0, len(X), len(X)]):
        assert read(write(places), sample_rate_hz=RATE).notes == ()
    samples, _, _, (note,) = read(write([99, 500]), sample_rate_hz=RATE)
    assert note == "Empty rows among the samples were passed over, 2 in all."
    assert samples[0] == pytest.approx(X)
    with pytest.raises(InvalidInputError, match="gaps: 90 rows among its samples are empty"):
        read(write(np.arange(1, 91) ** 2), sample_rate_hz=RATE)


def test_a_time_column_shows_that_empty_rows_hide_nothing():
    places = np.arange(1, 91) ** 2
    assert read(csv("t,a_g", *np.insert(np.array([T, X], object), places, "", axis=1))).notes == ()


@pytest.mark.parametrize("name", ["seq,a_g", "n,a_g", ""])
@pytest.mark.parametrize(("first", "cycle", "held"), [(0, 16, 1), (1, 3, 1), (0, 16, 32)])
def test_a_counter_that_wraps_is_no_channel(name, first, cycle, held):
    content = csv(name, first + np.arange(len(X)) // held % cycle, X)
    assert read(content, sample_rate_hz=RATE).samples[0] == pytest.approx(X)


def test_an_index_that_wraps_still_shows_a_lost_sample():
    content = csv("n,a_g", np.delete(np.arange(len(X)) % 16, 900), X[1:])
    with pytest.raises(InvalidInputError, match="gap in 'n' after sample 900"):
        read(content, sample_rate_hz=RATE)


@pytest.mark.parametrize("values", [np.rint(X * 9), np.rint(7 * np.sin(2 * np.pi * 30 * T))])
def test_a_signal_of_few_counts_is_no_counter(values):
    assert read(csv("t,a", T, values)).samples[0] == pytest.approx(values)


def test_a_rate_within_one_percent_needs_no_word():
    assert read(csv("t,a_g", T, X), sample_rate_hz=12900).notes == ()


def test_a_channel_is_named_alike_in_both_kinds_of_mat_file(tmp_path):
    new, old = (
        [(c.name, c.common_unit) for c in read_channels(structs(p))] for p in (tmp_path / "a", None)
    )
    assert new == old == [("ch.1.data", "m/s^2"), ("ch.2.data", "mg")]


def test_the_command_keeps_a_file_s_name_and_its_terminal_quiet(tmp_path):
    name = "ポンプ\u30001.tdms"
    (tmp_path / name).write_bytes(tdms(X, 2)[:-9000])
    done = Service(tmp_path).run("diagnose", name, "--json", "--sample-rate", 20000)
    answer = json.loads(done.stdout)
    assert (answer["file"], done.stderr, answer["indicators"]["acceleration_rms_g"]) == (
        name,
        "",
        None,
    )
    assert len(answer["inputs"]["notes"]) == 3
    assert all(note in answer["summary"] for note in answer["inputs"]["notes"])


@pytest.mark.parametrize("label", ["", "pump", "Peak load"])
def test_a_footer_beside_a_column_of_words_is_no_sample(label):
    rows = [("name", "a (g)"), *((label, value) for value in X)] + [("Max", 3.5)] * (
        label != "Peak load"
    )
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for content in (csv("", *zip(*rows, strict=True)), in_memory(book.save)):
        assert read(content, sample_rate_hz=RATE).samples[0] == pytest.approx(X)

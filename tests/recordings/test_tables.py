import csv
import functools
import http.server
import threading

import openpyxl
import pytest
from brinell.errors import InvalidInputError
from brinell.recordings import cwru
from brinell.recordings.manifest import read_manifest
from brinell.recordings.table import Problems, read_table, write_rows
from hypothesis import given
from hypothesis import strategies as st

WANTED = {
    "file": "a b.npz",
    "rpm": 1797,
    "label": "Außenring",
    "scale": 0.002,
    "sample_rate_hz": 12800,
}


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("file,rpm,label,scale,sample_rate_hz\na b.npz,1797,Außenring,0.002,12800\n", "utf-8"),
        (
            "Pump 3\n\nFILE;RPM;Label;Scale;Sample rate (Hz);\r\n;;;\r\na b.npz;1.797;Außenring;0,002;12.800;\r\n",
            "cp1252",
        ),
        (
            'file, rpm, label, scale, sample_rate_hz\na b.npz, "1,797", Außenring , 2E-03, "12,800.0"',
            "utf-8-sig",
        ),
        (
            "File,Speed (rpm),Label,Scale,Sample rate (Hz)\na b.npz,1797 rpm,Außenring,0.002,12.8 kHz",
            "utf-8",
        ),
        (
            "file\trpm\tlabel\tscale\tsample_rate_hz\na b.npz\t1797.000\tAußenring\t.002\t12 800\n",
            "utf-16",
        ),
    ],
)
def test_a_manifest_as_people_save_it(tmp_path, content, encoding):
    (tmp_path / "m.csv").write_bytes(content.encode(encoding))
    (entry,) = read_manifest(tmp_path / "m.csv")
    assert (entry.cells, entry.path) == (WANTED, tmp_path / "a b.npz")


def test_a_manifest_as_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Pump 3"], [*WANTED, "channel"], [*WANTED.values(), 2]):
        book.active.append(row)
    book.save(tmp_path / "m.xlsx")
    assert read_manifest(tmp_path / "m.xlsx")[0].cells == WANTED | {"channel": "2"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file,label\na,b", "no row names the columns file, label, rpm"),
        ("file,rpm,label\na,fast,b", "line 2: rpm: 'fast' is not a number"),
        ("file,rpm,label\na,1,b\n\na,1,", "line 4: there is no label"),
        ("file,rpm,label\na,1797,5,b", "more cells than columns"),
        ("file;rpm;label;scale\na;1;b;1,024", "could be 1.024 or 1024"),
        ("file,rpm,label,units\na,1,b,mg", "'units' looks like unit"),
        ('file,rpm,label\na,1,"6 inch\nb,1,c\n', "a quote opens on line 2"),
        ('file,rpm,label\na,1,"6 inch\nb,1,c 8" pump\n', "a quote opens on line 2"),
        ('file,rpm,label,count,heading,routing\na,1,"two\nlines",1,1,1', "line 2: cannot read"),
        ("file,rpm,label,RPM\na,1,b,2", "two columns"),
        ("file,rpm,label\na,fast,b\n#a,1,\na,1,b\na,1,b,c", "line 2: .*; line 3: .*; line 5: "),
        ("file,rpm,label\nmissing.npz,1,b", "line 2: cannot read"),
    ],
)
def test_a_bad_manifest_names_the_line_and_the_cause(tmp_path, content, cause):
    (tmp_path / "m.csv").write_text(content)
    with pytest.raises(InvalidInputError, match=cause):
        read_manifest(tmp_path / "m.csv")[0].recording()


@given(st.text("=+-@',;\" aZ1é#\u00a0", min_size=1).map(str.strip).filter(bool))
def test_text_survives_an_export_and_is_never_a_formula(note):
    written = write_rows([["id", "note"], ["a", note]])
    for separator in ",;":
        cells = next(csv.reader(written.splitlines()[1:], delimiter=separator))
        assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in cells)
    (row,) = read_table(written.encode(), {"id", "note"}, {}, Problems())[1]
    assert row.cells["note"] == note


@given(
    st.text("aZ ²µäé°ßø€", min_size=1).map(str.strip).filter(bool),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_text_is_decoded_as_it_was_written(note, encoding):
    content = f"id,note\na,Pump {note}\n".encode(encoding)
    (row,) = read_table(content, {"id", "note"}, {}, Problems())[1]
    assert row.cells == {"id": "a", "note": f"Pump {note}"}


@pytest.fixture
def mirror(data):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=data / "as_saved")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_fetching_checks_each_file_and_lists_it_rightly(mirror, tmp_path):
    known = {record.record: record for record in cwru.records()}
    for number in (105, 3001):
        cwru.retrieve(known[number], tmp_path, mirror)
    drive_end, *_ = cwru.write_manifests([known[105], known[3001]], tmp_path)
    assert [e.recording().capture.samples.shape[1] for e in read_manifest(drive_end)] == [
        121265,
        120801,
    ]
    with pytest.raises(InvalidInputError, match="checksum"):
        cwru.retrieve(known[105]._replace(sha256="0" * 64), tmp_path / "other", mirror)
    (tmp_path / "106.mat").write_text("mine")
    with pytest.raises(InvalidInputError, match="not the official file"):
        cwru.retrieve(known[106], tmp_path, mirror)
    assert (tmp_path / "106.mat").read_text() == "mine"


def test_the_written_manifests_agree_with_the_reference_ones(data, tmp_path):
    def rows(path):
        names = ("channel", "rpm", "label", "bearing_id", "bearing")
        return sorted(tuple(entry.cells[name] for name in names) for entry in read_manifest(path))

    for path in cwru.write_manifests(cwru.records(), tmp_path):
        assert rows(path) == rows(data / "cwru" / path.name)
    healthy = [
        e.cells["sample_rate_hz"] for e in read_manifest(path) if e.cells["label"] == "normal"
    ]
    assert healthy == [48000] * 4

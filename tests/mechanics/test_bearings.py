import contextlib
import io
import json
import statistics

import openpyxl
import pytest
from brinell.errors import InvalidInputError
from brinell.mechanics.bearings import (
    CATALOGUE,
    PARTS,
    Bearing,
    CatalogueEntry,
    Geometry,
    Orders,
    ball_counts,
    bearing_text,
    catalogue_key,
    orders_of,
    resolve,
)
from brinell.mechanics.catalogue import references
from brinell.mechanics.designations import read_designation
from brinell.mechanics.estimates import estimate
from brinell.recordings.bearing_table import read_bearing_table
from brinell.schema import Schema
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("6205-2RS", "6205"),
        ("skf 6205-2rs jem", "6205"),
        ("6203 ZZ/C3", "6203"),
        (6205, "6205"),
        ("er12k", "ER-12K"),
        ("ER12KCL", "ER-12K"),
        ("za 2115", "ZA-2115"),
    ],
)
def test_names_are_forgiving(typed, name):
    assert orders_of(typed) == orders_of(name)


def test_geometry_gives_the_published_orders():
    found = orders_of({"balls": 9, "ball_diameter": 0.3126, "pitch_diameter": 1.537})
    assert found.model_dump() == pytest.approx(orders_of("6205").model_dump(), abs=2e-4)
    assert [each.order for each in orders_of("ZA-2115").defects().values()] == pytest.approx(
        (7.09, 8.91, 8.4), abs=0.01
    )
    assert orders_of("bpfo=3.5848, bpfi=5.4152 bsf=2.3567;ftf=0.3983") == orders_of("6205")


def test_the_ball_counts_that_fit_an_order():
    assert ball_counts(3.585) == {"outer_race": [9, 10], "inner_race": []}
    assert ball_counts(5.415) == {"outer_race": [13], "inner_race": [8, 9]}
    assert ball_counts(0.4) == ball_counts(float("nan")) == {"outer_race": [], "inner_race": []}
    for entry in CATALOGUE:
        balls = round(entry.orders.bpfo + entry.orders.bpfi)
        assert balls in ball_counts(entry.orders.bpfo)["outer_race"]
        assert balls in ball_counts(entry.orders.bpfi)["inner_race"]


class Settings(Schema):
    bearing: Bearing


@pytest.mark.parametrize(
    ("typed", "bpfo", "source"),
    [
        ("6205-2RS1/C3", 3.5848, "Case Western"),
        ("62052RS", 3.5848, "Case Western"),
        ("MB 6203", 3.053, "Case Western"),
        ("NTN 6203 LLU", 2.63, "NTN 6203"),
        ("6309-2Z/C3 fag", 3.036, "FAG 6309"),
        ("6207", 3.5748, "6207"),
        ("ER16KCL", 3.5724, "Ottawa"),
        ("32305", 5.111, "BJTU"),
        ("nu310ecp", 5.216, "SKF NJ 310 ECJ"),
        ("SKF 22216 EK/C3", 9.051, "SKF 22216 E"),
        ("FAG 22205-E1-K", 6.1852, "UPM"),
    ],
)
def test_a_sourced_designation_is_exact(typed, bpfo, source):
    (found,) = resolve(typed)
    assert (found.name, found.estimated, found.ranges) == (typed, False, None)
    assert found.orders.bpfo == pytest.approx(bpfo, abs=1e-3)
    assert source in found.source
    assert all(each.low == each.order == each.high for each in found.defects().values())


def test_each_entry_answers_to_its_name():
    assert len({catalogue_key(entry.name) for entry in CATALOGUE}) == len(CATALOGUE) == 635
    found = {entry.name: (entry.orders, *resolve(entry.name)) for entry in CATALOGUE}
    others = [name for name, (orders, bearing) in found.items() if bearing.orders != orders]
    assert others == ["30204", "61806", "NU 205"]  # their makers are unknown, and others differ
    assert all(found[name][1].estimated for name in others)


@pytest.mark.parametrize(
    ("typed", "kind", "bore_mm"),
    [
        ("6309-2RS1/C3", "deep groove ball", 45),
        ("608", "deep groove ball", 8),
        ("6252RS", "deep groove ball", 5),
        ("62/22", "deep groove ball", 22),
        ("W 6207", "deep groove ball", 35),
        ("16005", "deep groove ball", 25),
        ("nsk 6805zz", "deep groove ball", 25),
        ("UC205-16", "deep groove ball", 25),
        ("ER-24", "deep groove ball", 40),
        ("6205E", "reinforced deep groove ball", 25),
        ("7310 BECBP", "angular contact ball", 50),
        ("3206", "double row angular contact ball", 30),
        ("2206", "self-aligning ball", 30),
        ("NTN 2206 2RS", "self-aligning ball", 30),
        ("NU 310", "cylindrical roller", 50),
        ("NJ2210 ECP", "cylindrical roller", 50),
        ("22216 E", "spherical roller", 80),
        ("23122", "spherical roller", 110),
        ("240/500", "spherical roller", 500),
        ("Timken 30205", "tapered roller", 25),
        ("32010 X", "tapered roller", 50),
    ],
)
def test_any_other_standard_designation_is_estimated(typed, kind, bore_mm):
    (found,) = resolve(typed)
    assert found.estimated
    assert f"{kind} bearings" in found.source
    assert f"a bore of {bore_mm} mm" in found.source
    assert tuple(found.defects()) == PARTS
    assert all(each.low < each.order < each.high for each in found.defects().values())


def test_makers_that_disagree_give_a_range():
    assert resolve("6309")[0].ranges == {
        "outer_race": (2.943, 3.143),
        "inner_race": (4.857, 5.057),
        "ball": (3.531, 4.456),
    }
    low, high = resolve("6319")[0].ranges["outer_race"]  # NTN's has 8 balls, and FAG's 9
    assert low < orders_of("NTN 6319").bpfo == 3.1 < orders_of("FAG 6319").bpfo == 3.582 < high


def test_every_series_can_be_estimated_at_every_size():
    prefixes = ("", "NU", "NN", "NNU", "NCF", "NJG", "QJ", "UC")
    numbers = [f"{prefix}{series}" for prefix in prefixes for series in range(1, 720)]
    series = [each for each in numbers if read_designation(f"{each}10")]
    assert len(series) == 69
    for each in series:
        for size in ("/3", "00", "02", "05", "24", "96", "/1000"):
            if read_designation(each + size):
                assert 1.3 < orders_of(each + size).bpfo < 50


LEFT_OUT = {
    "nothing": lambda each: None,
    "entry": lambda each: each.entry.name,
    "size": lambda each: (each.designation.family, each.designation.bore_mm),
    "maker": lambda each: each.designation.maker,
    "series": lambda each: each.designation.family,
}


@pytest.mark.parametrize(
    ("left_out", "share", "half_width"),
    [
        ("nothing", 1, 0.14),
        ("entry", 0.94, 0.14),
        ("size", 0.95, 0.14),
        ("maker", 0.85, 0.14),
        ("series", 0.95, 0.22),
    ],
)
def test_the_ranges_hold_the_sourced_entries(left_out, share, half_width):
    keyed = [(LEFT_OUT[left_out](each), each) for each in references()]
    inside, widths, overlaps = [], [], []
    for key, (designation, entry) in keyed:
        rest = [
            r
            for k, r in keyed
            if r.designation.kind == designation.kind and (key is None or k != key)
        ]
        if rest:
            ranges = list(estimate(designation, rest).ranges.values())
            pairs = zip(entry.orders.strikes(), ranges, strict=True)
            inside.append(all(low <= order <= high for order, (low, high) in pairs))
            widths.append([(high - low) / (high + low) for low, high in ranges])
            overlaps.append(ranges[0][1] >= ranges[1][0])
    medians = [round(statistics.median(part), 3) for part in zip(*widths, strict=True)]
    print(f"\n{left_out}: {sum(inside)} of {len(inside)}, +-{medians}, {sum(overlaps)} overlap")
    assert statistics.mean(inside) >= share
    assert medians[0] <= half_width


@pytest.mark.parametrize(
    "typed",
    [
        "n=9 d=7.94mm D=39.04mm",
        "Z: 9; Bd: 0.3126 in; Pd: 1.537 in",
        "9 balls, ball diameter 7,94 mm, pitch diameter 39,04 mm, contact angle 0°",
        '9 rollers, roller dia. 5/16" and pitch 39.04 mm',
        "balls=9,ball_diameter=7.94,pitch_diameter=39.04,contact_angle_deg=0",
        "BPFO 3.585 BPFI 5.415",
        "9 balls BPFO 3.585x BPFI 5.415x",
        "n=9 d=7.94 D=39.04 bpfo=3.585",
        '{"bpfo": 3.585, "bpfi": 5.415}',
        {"Z": 9, "d": "0.3126 in", "D": "39,04 mm"},
        {"Number of balls": 9, "Ball diameter (in)": 0.3126, "pitch_diameter_mm": 39.04},
    ],
)
def test_figures_as_people_type_them(typed):
    assert orders_of(typed).model_dump() == pytest.approx(orders_of("6205").model_dump(), rel=5e-4)


def test_the_contact_angle_counts():
    expected = Geometry(
        balls=9, ball_diameter=7.94, pitch_diameter=39.04, contact_angle_deg=15
    ).orders()
    assert (
        orders_of("9 balls, ball diameter 7,94 mm, pitch diameter 39,04 mm, contact angle 15°")
        == expected
    )
    assert orders_of("bpfo 4.867 bpfi 7.133 angle 40").bsf == pytest.approx(1.956, abs=1e-3)


@pytest.mark.parametrize(
    ("bearing", "cause"),
    [
        ("62052", "not in the catalogue"),
        ({"bpfo": 5.4, "bpfi": 3.6, "bsf": 2.4, "ftf": 0.4}, "swapped"),
        ({"bpfo": 3.585, "bpfi": 5.415, "bsf": 4.714, "ftf": 0.398}, "halve it"),
        ({"bpfo": 107.4, "bpfi": 162.2, "bsf": 70.6, "ftf": 11.9}, "bpfo"),
        ({"balls": 9, "ball_diameter": 7.94, "pitch_diameter": 1.537}, "same unit"),
        ([[1]], "catalogue name"),
        ("banana", "not in the catalogue"),
        ("99999", "not in the catalogue"),
        ("6223", "not in the catalogue"),
        ("6309, 6207", "join several with"),
        ("6309 NU310", "join several with"),
        ("51110", "not in the catalogue.*thrust"),
        ("29416 E", "thrust"),
        ("6205" + "Z" * 50 + "X", "not in the catalogue"),
        ("6309 +", "catalogue name"),
        ("6201|6202|6203|6204|6205", "1 to 4"),
        ([], "1 to 4"),
        ("6309 + 6207", "one bearing"),
        (True, "catalogue name"),
        ("n=9 d=7.94 d=39.04", "given twice"),
        ("n=9 d=25 D=52", "not the bore"),
        ("n=9 d=7.94 D=39.04 width=15", "'width': there is no such field"),
        ("n=9 d=7.94 D=39.04 maybe", "cannot read 'maybe'"),
        ("n=9.5 d=7.94 D=39.04", "balls"),
        ("n=9 d=1/0 D=39.04", "not a number"),
        ("n=9 d=7.94 D=39.04 bpfo=3.05", "geometry gives 3.585"),
        ("BPFO 107 Hz BPFI 162 Hz", "shaft speed"),
        ("bpfo=3.585", "both bpfo and bpfi"),
        ("bpfo=3.585 bpfi=5.9", "whole number"),
        ("8 balls bpfo=3.585 bpfi=5.415", "add up"),
        ({"name": "6205", "balls": 9}, "either a name or figures"),
        ({"name": "6205", "outer_ring_turns": "perhaps"}, "outer_ring_turns"),
        ("6205 outer ring turns = no", "cannot read"),
    ],
)
def test_a_refusal_names_its_cause(bearing, cause):
    with pytest.raises(InvalidInputError, match=cause):
        orders_of(bearing)


@pytest.mark.parametrize(
    "typed", ["6309 + NU 310", "6309|NU 310", [6309, {"name": "NU 310"}], '["6309", "NU 310"]']
)
def test_several_bearings(typed):
    assert [each.name for each in resolve(typed)] == ["6309", "NU 310"]
    assert Settings(bearing=typed).model_dump(mode="json") == {"bearing": ["6309", "NU 310"]}


@pytest.mark.parametrize(
    "typed",
    [
        "6205 outer ring turns",
        "6205, rotating outer ring",
        "BPFO 3.5848 BPFI 5.4152 (outer race rotates)",
        {"name": "6205", "outer_ring_turns": True},
        {"balls": 9, "ball_diameter": 7.94, "pitch_diameter": 39.04, "outer_ring_turns": True},
    ],
)
def test_a_turning_outer_ring_carries_its_defect_through_the_load(typed):
    outer, inner, ball = resolve(typed)[0].defects().values()
    assert (outer.modulator, outer.sideband_order) == ("shaft", 1)
    assert (inner.modulator, inner.sideband_order) == (None, 0)
    assert (outer.order, ball.sideband_order) == pytest.approx((3.5848, 0.6017), abs=1e-4)
    assert not resolve("6205")[0].outer_ring_turns


def test_the_plants_own_entries_come_first():
    orders = orders_of("ZA-2115")
    names = ("6205", "6309 FAG", "Pump 3 DE", "62/22")
    own = {catalogue_key(n): CatalogueEntry(name=n, orders=orders, source=n) for n in names}
    typed = ["skf 6205-2RS/C3", "FAG6309 2Z", "pump-3-de", "62/22 ZZ"]
    assert tuple(each.source for each in resolve(typed, own)) == names
    assert all(each.orders != orders for each in resolve("6309 + 6222 + 6205E", own))
    assert Settings(bearing="Pump 3 DE").bearing == "Pump 3 DE"


def test_stored_settings_stay_as_they_are():
    for bearing in ("skf 6205-2rs", {"bpfo": 3.585, "bpfi": 5.415, "bsf": 2.357, "ftf": 0.398}):
        stored = json.dumps({"bearing": bearing})
        assert json.loads(Settings.model_validate_json(stored).model_dump_json()) == json.loads(
            stored
        )
    assert isinstance(Settings(bearing="n=9 d=7.94 D=39.04").bearing, Orders)
    assert "Geometry" in Settings.model_json_schema()["$defs"]


WORDS = [
    "6309",
    "NU",
    "2RS",
    "E",
    "e",
    "+",
    "|",
    " ",
    " ",
    "n",
    "d",
    "D",
    "bpfo",
    "bpfi",
    "=",
    "9",
    "3,5",
    "5.5",
    "mm",
    "balls",
    "(",
    "[",
    '"',
    ",",
    "/",
    "outer ring turns",
]
TEXTS = st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=10).map("".join)
OBJECTS = st.fixed_dictionaries(
    {
        "n": st.integers(6, 12),
        "d": st.floats(0.1, 0.25),
        "D": st.just(1),
        "outer_ring_turns": st.booleans(),
    }
) | st.fixed_dictionaries({"name": TEXTS, "outer_ring_turns": st.booleans()})


@pytest.mark.filterwarnings("error")
@given(TEXTS | OBJECTS | st.lists(TEXTS | OBJECTS, min_size=1, max_size=4))
def test_whatever_is_accepted_survives_json_and_text(typed):
    try:
        settings = Settings.parse({"bearing": typed})
    except InvalidInputError:
        return
    assert Settings.model_validate_json(settings.model_dump_json()) == settings
    assert Settings(bearing=bearing_text(settings.bearing)) == settings
    assert bearing_text(settings.model_dump(mode="json")["bearing"]) == bearing_text(typed)


@given(TEXTS)
def test_any_text_is_resolved_or_refused(typed):
    with contextlib.suppress(InvalidInputError):
        assert all(each.orders.bpfo < each.orders.bpfi for each in resolve(typed))


def test_a_table_of_geometries_and_orders():
    table = (
        "Bearings of line 2\n"
        "Name;Bore;Outside diameter;Z;Ball diameter (in);Pitch diameter (mm);BPFO;BPFI;Source;Notes\n"
        "Fan DE;25;52;9;0,3126;39,04;;;Drawing 12;spare\n"
        "6309;45;100;;;;3,036;4,964;;\n"
    )
    fan, motor = read_bearing_table(table.encode())
    assert (fan.name, fan.source) == ("Fan DE", "Drawing 12")
    assert fan.orders.bpfo == pytest.approx(3.5848, abs=1e-4)
    assert (motor.name, motor.source) == ("6309", "The plant's own table")
    assert motor.orders.bsf == pytest.approx(1.954, abs=1e-3)


def test_a_workbook_of_bearings():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["name", "rollers", "roller diameter", "pitch diameter", "contact angle"])
    book.active.append([2115, 16, 0.331, 2.815, 15.17])
    book.save(data)
    (entry,) = read_bearing_table(data.getvalue())
    assert (entry.name, entry.orders) == ("2115", orders_of("ZA-2115"))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("name,bpfo,bpfi\na,3.5,5.5\nb,5.5,3.5", "line 3: .*swapped"),
        ("name,bpfo,bpfi\n62-05,3.5,5.5\n6205,3.5,5.5", "line 3: .*twice"),
        ("name,bpfo,bpfi\n,3.5,5.5", "line 2: the name is missing"),
        ("name,bpfo,bpfi\na+b,3.5,5.5", "line 2: .*cannot be a name"),
        ("name,bpfo,bpfi\na,3.5,high", "line 2: bpfi: 'high' is not a number"),
        ("name,z,d,pd\na,9,7.94,39.04", "line 2: ball_diameter"),
        ("name,z,bd,pd,contact angel\na,9,7.94,39.04,15", "looks like contact_angle_deg"),
        ("name,bpfo,bpfi\n", "no bearing"),
        ("bpfo,bpfi\n3.5,5.5", "name"),
    ],
)
def test_a_bad_table_is_refused(table, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read_bearing_table(table.encode())

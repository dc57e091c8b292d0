from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

import brinell
import numpy as np
import pytest
from brinell.errors import ConflictError
from brinell.mechanics.simulator import Machine
from brinell.monitoring import actions
from brinell.monitoring.point import Latest, Point, PointSettings, Status
from brinell.monitoring.transitions import observe
from brinell.service.models.registry import ShippedRegistry
from brinell.service.plant.ingest import CaptureFields, measure
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from benchmarks.monitoring import FEMTO, drive, replay_femto, replay_ims

START = datetime(2024, 1, 1, tzinfo=UTC)
PLAIN = PointSettings(sample_rate_hz=12800, rpm=1800)
QUICK = PLAIN.replace(baseline_captures=6, baseline_hours=2)
KNOWN = QUICK.replace(bearing="ER-12K")
BALANCED = Machine(shaft_g=0.004)


@cache
def signal(kind, seed, rpm, rate):
    def simulated(condition="normal", severity=2):
        fields = {"rpm": rpm, "sample_rate_hz": rate, "severity": severity}
        return brinell.simulate(condition, seconds=1, seed=seed, machine=BALANCED, **fields)

    def shaking(mm_s):
        angle = 2 * np.pi * rpm / 60 * np.arange(round(rate)) / rate
        return simulated() + mm_s * np.sqrt(2) * 2 * np.pi * rpm / 60 / 9806.65 * np.sin(angle)

    return {
        "healthy": simulated,
        "faint": lambda: simulated("outer_race", 0.9),
        "fault": lambda: simulated("outer_race", 1.1),
        "worse": lambda: simulated("outer_race", 2.5),
        "severe": lambda: simulated("outer_race", 7),
        "shaking": lambda: shaking(6),
        "violent": lambda: shaking(50),
        "off": lambda: np.random.default_rng(seed).normal(0, 0.001, round(rate)),
        "background": lambda: lfilter([1], [1, -0.8], signal("off", seed, rpm, rate)) * 2.4,
        "dead": lambda: np.ones(round(rate)),
    }[kind]()


class Watched:
    def __init__(self, settings=QUICK):
        self.settings, self.status, self.count, self.time = settings, Status(), 0, START

    def feed(self, kind="healthy", times=1, gain=1, turning=1800, minutes=30, at=None, **fields):
        for _ in range(times):
            self.count, self.time = self.count + 1, self.time + timedelta(minutes=minutes)
            samples = gain * signal(
                kind, self.count % 12, turning, fields.get("sample_rate_hz", 12800)
            )
            when = at + timedelta(seconds=self.count) if at else self.time
            seen = measure(samples, CaptureFields(**fields), self.settings, ShippedRegistry())
            outcome = observe(self.status, self.settings, replace(seen, measured_at=when))
            self.status, self.diagnosis = outcome.status, outcome.diagnosis
        return self.status.state

    def edit(self, **changes):
        old, self.settings = self.settings, self.settings.replace(**changes)
        self.status = actions.reconfigure(self.status, old, self.settings)
        return self.status.state

    def do(self, action):
        self.status = action(self.status, self.settings)
        return self.status.state

    @property
    def attention(self):
        return Point("p", 1, self.settings, self.status, Latest(), self.time).needs_attention


def learnt(settings=QUICK, **how):
    point = Watched(settings)
    assert point.feed(times=6, **how) == "ok"
    return point


def test_a_baseline_needs_both_the_count_and_the_span():
    slow, fast = Watched(PLAIN), Watched(PLAIN)
    assert (slow.feed(times=47, minutes=60), slow.feed()) == ("learning", "ok")
    assert (fast.feed(times=144, minutes=10), fast.feed(minutes=10)) == ("learning", "ok")
    assert (fast.feed(), fast.diagnosis.condition) == ("ok", "normal")


def test_a_rise_warns_after_three_and_clears_after_six():
    point = learnt()
    assert (point.feed(times=2, gain=2.5), point.feed(gain=2.5)) == ("ok", "warning")
    assert (point.feed(times=20, gain=2.5), point.feed(times=5), point.feed()) == (
        "warning",
        "warning",
        "ok",
    )


def test_one_knock_is_no_alarm_and_a_fall_is_no_warning():
    point = learnt()
    assert {point.feed(gain=gain) for gain in [20, *[1] * 8, 20, *[0.4] * 10]} == {"ok"}
    assert not point.attention


def test_slow_damage_cannot_drag_the_baseline_along():
    point = Watched(PLAIN.replace(baseline_captures=1000))
    states = [point.feed(gain=1.03**n) for n in range(55)]
    assert states[-1] == "warning"


@pytest.mark.parametrize("rate", [12800.01, 12811, 25600, 6400])
def test_another_rate_is_compared_on_the_bands_that_it_shares(rate):
    point = learnt()
    assert point.feed(times=3, gain=6, sample_rate_hz=rate) == "alarm"


def test_a_gateway_that_reports_its_measured_rate_learns():
    point = Watched()
    assert [point.feed(sample_rate_hz=12800 + n / 7) for n in range(6)][-1] == "ok"
    assert len(point.status.baseline.speeds) == 1


@pytest.mark.parametrize(("level_g", "captures"), [(0.022, 6), (0.022, 1), (0.008, 6), (0.05, 3)])
def test_a_jump_is_never_taken_for_a_start(level_g, captures):
    point = Watched()
    point.feed(times=captures, gain=level_g / 0.051)
    assert point.status.quality == "good"
    assert {point.feed(gain=0.4 / 0.051 * max(level_g / 0.03, 1)) for _ in range(20)} - {
        "ok",
        "learning",
    } == {"alarm"}
    assert point.status.state == "alarm"


def test_a_clock_that_is_set_back_hides_nothing():
    faulty, healthy = learnt(), learnt()
    assert (
        faulty.feed("severe", 3, at=datetime(2000, 1, 1, tzinfo=UTC)),
        faulty.status.quality,
    ) == ("ok", "good")
    assert faulty.feed("severe", at=datetime(2000, 1, 1, tzinfo=UTC)) == "alarm"
    healthy.feed(times=4, at=datetime(2000, 1, 1, tzinfo=UTC))
    assert (healthy.status.quality, healthy.attention) == ("clock_fault", True)
    assert (healthy.feed(), healthy.attention) == ("ok", False)


@pytest.mark.parametrize(
    ("kind", "gain", "between"), [("severe", 1, 1), ("healthy", 5, 1), ("healthy", 5, 2)]
)
def test_an_intermittent_cause_counts(kind, gain, between):
    point = learnt()
    for _ in range(3):
        point.feed(kind, gain=gain), point.feed(times=between)
    assert point.status.state == "alarm"


def test_a_dead_tachometer_does_not_stop_a_machine():
    point = learnt()
    assert (point.feed("off", rpm=0), point.status.quality, point.attention) == (
        "ok",
        "stopped",
        False,
    )
    assert (point.feed(times=3, gain=18, rpm=0), point.status.quality) == ("alarm", "good")


def test_a_capture_that_states_its_unit_is_not_scaled():
    point = learnt(QUICK.replace(scale=0.001), gain=1000)
    assert (point.feed(unit="g"), point.diagnosis.condition) == ("ok", "normal")


def test_a_large_fall_is_a_doubt_about_the_sensor():
    point = learnt()
    assert (point.feed(gain=0.05), point.status.quality, point.attention) == (
        "ok",
        "sensor_fault",
        True,
    )
    assert point.diagnosis.condition != "normal"
    assert (point.feed("off"), point.status.quality) == ("ok", "stopped")
    assert (point.feed("dead"), point.status.quality) == ("ok", "sensor_fault")


@pytest.mark.parametrize(
    ("kind", "settings"), [("severe", QUICK), ("violent", QUICK.replace(power_kw=11))]
)
def test_trouble_from_installation_is_not_learnt(kind, settings):
    point = Watched(settings)
    assert {point.feed(kind) for _ in range(12)} <= {"warning", "alarm"}
    assert not point.status.baseline.speeds


def test_a_plain_fault_warns_on_a_route_s_first_visit():
    point = Watched(KNOWN)
    point.feed(times=2, minutes=43200)
    assert point.feed("worse", minutes=43200) == "warning"


def test_a_fault_alarms_once_it_has_grown_and_stands_until_a_repair():
    point = learnt(KNOWN)
    assert (point.feed("fault", 20), point.feed("worse", 3)) == ("warning", "alarm")
    assert (point.do(actions.acknowledge), point.feed(times=20)) == ("alarm", "alarm")
    with pytest.raises(ConflictError, match="repair"):
        point.do(actions.accept)
    with pytest.raises(ConflictError, match="raised after"):
        actions.repair(point.status, START)
    point.status = actions.repair(point.status, point.time + timedelta(hours=1))
    assert point.feed("severe", 2) == "learning"  # a backlog from before the repair
    assert (point.feed(times=5), point.feed()) == ("learning", "ok")


def test_an_alarm_on_a_level_clears_once_it_is_acknowledged_and_gone():
    gone_first, seen_first = learnt(), learnt()
    assert (gone_first.feed(times=3, gain=6), gone_first.feed(times=20)) == ("alarm", "alarm")
    assert gone_first.do(actions.acknowledge) == "ok"
    seen_first.feed(times=3, gain=6)
    assert (seen_first.do(actions.acknowledge), seen_first.feed(times=9, gain=6)) == (
        "alarm",
        "alarm",
    )
    assert (seen_first.feed(times=6, gain=2.5), seen_first.feed(times=6)) == ("warning", "ok")


@pytest.mark.parametrize("rpm", [1800, 1500])
def test_an_accepted_fault_counts_again_once_it_has_grown(rpm):
    point = Watched(KNOWN)
    assert (point.feed("fault", 5), point.do(actions.accept), point.feed("fault", 8)) == (
        "warning",
        "learning",
        "ok",
    )
    assert (point.diagnosis.condition, point.diagnosis.kinematic.accepted) == (
        "normal",
        ["outer_race"],
    )
    assert point.feed("severe", 3, turning=rpm, rpm=rpm) == "alarm"


def test_an_accepted_rise_is_protected_at_once():
    point = learnt()
    assert (point.feed(times=3, gain=2.5), point.do(actions.accept)) == ("warning", "learning")
    assert point.feed(times=3, gain=12.5) == "warning"


def test_a_louder_machine_at_a_new_speed_is_not_learnt_as_healthy():
    assert learnt().feed(times=20, gain=3, turning=1500, rpm=1500) == "warning"


@pytest.mark.parametrize("stated", [True, False])
def test_a_drive_is_learnt_and_never_warns(stated):
    found = drive(200, 5, stated=stated)
    assert found["ok"] <= 60
    assert found["warning"] is None


def test_a_corrected_speed_keeps_the_baseline():
    point = learnt(QUICK.replace(rpm=180))
    assert (point.edit(rpm=1800), point.feed(times=3, gain=2.5)) == ("ok", "warning")


@pytest.mark.parametrize("edit", [{"bearing": "er-12k"}, {"model": "cwru"}, {"scale": 2}])
def test_an_edit_clears_no_fault(edit):
    point = learnt(KNOWN)
    assert (point.feed("fault", 3), point.edit(**edit)) == ("warning", "warning")


@pytest.mark.parametrize(
    ("edit", "state"), [({"power_kw": 550}, "learning"), ({"velocity_alarm_mm_s": 8}, "warning")]
)
def test_an_alarm_goes_with_the_limit_that_caused_it(edit, state):
    point = Watched(QUICK.replace(power_kw=5.5))
    assert (point.feed("shaking", 3), point.feed("off")) == ("alarm", "alarm")
    assert point.edit(**edit) == state


@pytest.mark.parametrize("undone", [False, True])
def test_a_new_scale_does_not_make_a_standing_rise_the_baseline(undone):
    point = learnt()
    assert point.feed(times=3, gain=3) == "warning"
    point.edit(scale=1 / 3), point.feed(gain=3), point.edit(scale=1 if undone else 1 / 3)
    assert (point.feed(times=12, gain=3), point.feed(times=12)) == ("warning", "ok")


def test_damage_cannot_climb_from_speed_to_speed():
    point = learnt()
    for rpm, gain in [(1700, 1.7), (1600, 3), (1500, 5.5), (1400, 10)]:
        point.feed(gain=gain, turning=rpm, rpm=rpm)
    assert point.feed(times=3, gain=18, turning=1300, rpm=1300) == "alarm"


@pytest.mark.parametrize(("slow", "gain"), [(600, 10), (900, 5)])
def test_speed_alone_never_explains_a_severe_rise(slow, gain):
    point = learnt(turning=slow, rpm=slow)
    assert point.feed(times=12, gain=gain, rpm=1800) in ("ok", "warning")
    assert point.attention
    assert point.diagnosis.condition != "normal"
    assert [each.rpm for each in point.status.baseline.speeds] == [slow]


def test_an_accepted_speed_joins_the_others():
    point = learnt(turning=600, rpm=600)
    assert (point.feed(gain=6, rpm=1800), point.status.quality) == ("ok", "unconfirmed")
    assert "accept" in point.diagnosis.summary
    assert (point.do(actions.accept), point.attention) == ("ok", False)
    assert (point.feed(times=6, gain=6, rpm=1800), point.attention) == ("ok", False)
    assert point.feed(times=3, gain=3, turning=600, rpm=600) == "warning"


@pytest.mark.parametrize(("kind", "unit"), [("background", "g"), ("off", "unknown")])
def test_a_first_start_is_a_question_and_no_alarm(kind, unit):
    point = Watched(QUICK.replace(unit=unit))
    point.feed(kind, 8)
    assert {point.feed() for _ in range(8)} <= {"learning", "ok"}
    assert (point.status.quality, point.attention) == ("unconfirmed", True)
    assert (point.do(actions.accept), point.feed(times=6), point.attention) == (
        "learning",
        "ok",
        False,
    )
    assert point.feed(times=3, gain=6) == "alarm"


def test_a_fault_at_the_first_start_is_no_question():
    point = Watched()
    point.feed("background", 8)
    assert point.feed("severe", 3) == "alarm"


def test_a_long_standstill_must_be_vouched_for():
    point, told = learnt(), learnt()
    point.feed("off", 15, minutes=1440), told.feed("off", 20, minutes=1440, rpm=0)
    assert point.status.quality == told.status.quality == "stopped"
    point.feed("off", minutes=1440)
    assert (point.status.quality, point.attention) == ("unconfirmed", True)
    assert (point.do(actions.accept), point.feed("off", 14, minutes=1440)) == ("ok", "ok")
    assert (point.status.quality, point.attention) == ("stopped", False)
    assert (point.feed(times=3, gain=6), point.status.standstill) == ("alarm", None)


def test_a_clock_that_stays_behind_a_repair_needs_attention():
    point = learnt()
    point.status = actions.repair(point.status, point.time)
    point.feed("severe", 4, minutes=0)
    assert (point.status.quality, point.attention) == ("clock_fault", True)
    assert (point.feed(), point.attention) == ("learning", False)


def test_a_speed_that_the_signal_belies_is_a_sensor_fault():
    deaf, loud = learnt(), Watched()
    deaf.feed("off", rpm=1800), loud.feed("off", gain=900, rpm=0)
    assert deaf.status.quality == loud.status.quality == "sensor_fault"
    assert (loud.feed("off", gain=20, rpm=0), loud.status.quality) == ("learning", "stopped")


@pytest.mark.parametrize("scale", [0.1, 9.81])
@pytest.mark.parametrize("sensor_changed", [False, True])
def test_a_new_scale_is_learnt_again_under_guard(scale, sensor_changed):
    gain = 1 / scale if sensor_changed else 1
    healthy, failing = (learnt(QUICK.replace(unit="unknown")) for _ in range(2))
    assert (healthy.edit(scale=scale), healthy.feed(times=6, gain=gain), healthy.attention) == (
        "learning",
        "ok",
        False,
    )
    failing.edit(scale=scale), failing.feed(times=3, gain=5 * gain)
    assert failing.attention


def test_a_frozen_gateway_is_a_sensor_fault():
    point = learnt()
    for _ in range(4):
        point.count = 7
        point.feed(gain=6)
    assert (point.status.state, point.status.quality) == ("ok", "sensor_fault")


def test_a_dead_axis_is_a_sensor_fault_and_the_others_still_raise():
    status = Status()
    for seed in range(2):
        seen = measure(
            [np.zeros(12800), signal("severe", seed, 1800, 12800)],
            CaptureFields(),
            KNOWN,
            ShippedRegistry(),
        )
        status = observe(status, KNOWN, seen).status
    assert (status.state, status.quality) == ("warning", "sensor_fault")


CLOCKS = [None, None, datetime(2000, 1, 1, tzinfo=UTC), START]
CAPTURES = st.fixed_dictionaries(
    {
        "at": st.sampled_from(CLOCKS),
        "rpm": st.sampled_from([None, 1800, 0]),
        "sample_rate_hz": st.sampled_from([12800, 12800.01, 25600]),
        "unit": st.sampled_from([None, "g", "mg", "unknown"]),
    }
)
EDITS = st.sampled_from(
    [
        {},
        {},
        {"rpm": 1200},
        {"rpm": None},
        {"bearing": "6205"},
        {"power_kw": 400},
        {"unit": "mg"},
        {"scale": 0.01},
    ]
)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["healthy", "off", "dead", "faint"]),
            st.sampled_from([1800, 1200]),
            CAPTURES,
            EDITS,
        ),
        max_size=6,
    ),
    st.sampled_from([("healthy", 5), ("severe", 1), ("worse", 0.2)]),
    st.lists(st.tuples(CAPTURES, EDITS), min_size=6, max_size=6),
)
def test_a_failing_machine_always_needs_attention(history, trouble, last):
    point = learnt()

    def feed(kind, gain, turning, fields, edit):
        point.edit(**edit)
        in_g = {"g": 1, "mg": 1e-3}.get(
            fields["unit"], point.settings.scale if fields["unit"] else point.settings.gain
        )
        point.feed(
            kind, gain=gain / in_g, turning=turning, **(fields | {"rpm": fields["rpm"] and turning})
        )
        assert (
            Status.model_validate_json(point.status.model_dump_json(exclude_defaults=True))
            == point.status
        )

    for kind, turning, fields, edit in history:
        feed(kind, 1, turning, fields, edit)
    for fields, edit in last:
        feed(*trouble, 1800, fields, edit)
    assert point.attention


def test_a_real_run_to_failure(data):
    first, *others = (replay_ims(number) for number in (1, 2, 3, 4))
    assert 500 <= first["warning"] <= 560
    assert first["named"] <= 620
    assert first["alarm"] <= 750
    assert first["end"] == ("alarm", "stopped")
    assert min(other["warning"] or 999 for other in others) >= 500


@pytest.mark.parametrize("geometry", ["ZA-2115", None])
def test_four_captures_a_day_are_enough(data, geometry):
    found = replay_ims(1, 12, geometry)
    assert 500 <= found["warning"] <= found["alarm"] < 982


@pytest.mark.parametrize("name", FEMTO)
def test_bearings_that_run_in_and_fail_abruptly(data, name):
    found = replay_femto(name)
    assert found["alarm"] < 399
    assert name[0] != "3" or found["warning"] >= 200

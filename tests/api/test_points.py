import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import brinell
import pytest

from tests.harness import RAW, Service, until
from tests.points import POINT, SILENCE, START, bring_to_alarm, post, post_at
from tests.signals import shaking


def test_an_alarm_keeps_its_history_and_a_repair_clears_it(service):
    tags = bring_to_alarm(service, "life")
    assert (tags["state"], tags["state_code"], tags["fault_outer_race"], tags["quality"]) == (
        "alarm",
        3,
        1,
        "good",
    )
    assert service.call("GET", "/v1/points/life") == tags
    stopped = service.post_samples(
        "/v1/points/life/captures", SILENCE, rpm=0, measured_at="2024-01-01T09:00Z"
    )
    assert (stopped["point"]["state"], stopped["point"]["quality"], stopped["point"]["rpm"]) == (
        "alarm",
        "stopped",
        0,
    )

    alarm = next(
        e for e in service.call("GET", "/v1/points/life/events") if "to alarm" in e["message"]
    )
    path = f"/v1/points/life/captures/{alarm['capture']}"
    evidence = service.call("GET", path)["diagnosis"]
    assert (evidence["faults"], len(evidence["details"]["modes"])) == (["outer_race"], 4)
    assert (
        service.call("POST", f"{path}/label", json={"dataset": "seen", "label": "outer_race"})[
            "length"
        ]
        == 12800
    )
    levels = service.call("GET", "/v1/points/life/trend?since=2024-01-01T04:00:00Z")["values"][
        "acceleration_rms_g"
    ]
    assert levels[1] > 5 * levels[0]

    assert service.http.post("/v1/points/life/accept").status_code == 409
    assert service.call("POST", "/v1/points/life/repair")["fault_outer_race"] == 0
    assert [post(service, "life", hour)["point"]["state"] for hour in range(10, 15)][-2:] == [
        "learning",
        "ok",
    ]


def test_events_are_typed_and_a_cursor_misses_none(tmp_path, database_url):
    with Service(tmp_path, database_url=database_url, start_worker=False, threads=4) as own:
        names, seen = [f"p{n}" for n in range(6)], []
        with ThreadPoolExecutor(6) as clients:
            lives = [clients.submit(bring_to_alarm, own, name) for name in names]
            while not all(life.done() for life in lives):
                seen += own.call(
                    "GET", "/v1/events", params={"after": seen[-1]["id"] if seen else 0}
                )
        own.call("PUT", "/v1/points/p0", json=POINT | {"rpm": 1790})
        seen += own.call("GET", "/v1/events", params={"after": seen[-1]["id"]})
        assert [e["id"] for e in seen] == [e["id"] for e in own.call("GET", "/v1/events")]
        assert sorted(e["point"] for e in seen if "outer_race" in e["raised"]) == names
        settings = next(e for e in seen if e["kind"] == "settings")
        assert settings["changes"] == {"rpm": {"old": 1800, "new": 1790}}


def test_a_shaking_machine_is_not_normal_however_steadily_it_shakes(service):
    service.call("PUT", "/v1/points/fan", json=POINT | {"power_kw": 11})
    for hour in range(8):
        receipt = post_at(service, "fan", hour, shaking(6, 30)[hour * 999 :][:12800])
    tags = receipt["point"]
    assert receipt["diagnosis"]["faults"] == ["imbalance"]
    assert (tags["state"], tags["zone"], tags["fault_imbalance"], tags["fault_other"]) == (
        "alarm",
        "D",
        1,
        0,
    )


def test_repeats_late_captures_and_the_future(service):
    assert service.call("PUT", "/v1/points/order", json=POINT)["quality"] == "no_data"
    newest = post(service, "order", 5)
    again, late = post(service, "order", 5), post(service, "order", 1, "ball", 9)
    assert (again["outcome"], again["point"]) == ("duplicate", newest["point"])
    assert again["diagnosis"]["kinematic"] == newest["diagnosis"]["kinematic"]
    assert (late["outcome"], late["point"]["captures"], late["diagnosis"]["faults"]) == (
        "late",
        2,
        ["ball"],
    )
    for tag in ("measured_at", "kurtosis", "condition"):
        assert late["point"][tag] == newest["point"][tag]
    body = {"samples": brinell.simulate().tolist()}
    same_time = body | {"measured_at": "2024-01-01T07:00:00+02:00"}
    outcomes = [
        service.call("POST", "/v1/points/order/captures", json=same_time)["outcome"]
        for _ in range(2)
    ]
    assert (outcomes, post(service, "order", 5)["outcome"]) == (
        ["stored", "duplicate"],
        "duplicate",
    )
    ahead = (datetime.now(UTC) + timedelta(minutes=6)).isoformat()
    assert (
        "five minutes"
        in service.http.post("/v1/points/order/captures", json=body | {"measured_at": ahead}).text
    )
    assert (
        service.call(
            "POST", "/v1/points/order/captures", json={"samples": SILENCE.tolist(), "rpm": 5e-324}
        )["point"]["quality"]
        == "stopped"
    )
    assert service.http.post("/v1/points/nowhere/captures", json=body).status_code == 404


def test_a_point_uses_its_own_settings_for_a_file_and_a_model_only_if_named(service):
    counts = "\n".join(map(str, (brinell.simulate("ball") * 1000).round().astype(int)))
    for model in (None, "simulated"):
        service.call("PUT", "/v1/points/file", json=POINT | {"scale": 0.001, "model": model})
        diagnosis = service.call(
            "POST", "/v1/points/file/captures", files={"file": counts + f"\n{bool(model):d}"}
        )["diagnosis"]
        assert diagnosis["indicators"]["acceleration_rms_g"] == pytest.approx(0.114, abs=0.005)
        assert (diagnosis["fingerprint"] or {}).get("label") == (model and "ball")


def test_a_silent_gateway_changes_the_quality_alone(service):
    service.call("PUT", "/v1/points/silent", json=POINT | {"stale_after_s": 0.5})
    assert post(service, "silent", 0)["point"]["quality"] == "good"
    until(lambda: service.call("GET", "/v1/points/silent")["quality_code"] == 2)
    tags = service.call("GET", "/v1/points/silent")
    assert (tags["state"], tags["attention"]) == ("learning", 1)
    until(lambda: service.call("GET", "/v1/points/silent/events")[0]["quality"] == "stale")
    assert post(service, "silent", 1)["point"]["attention"] == 0
    assert [e["quality"] for e in service.call("GET", "/v1/points/silent/events")][-3:] == [
        "good",
        "stale",
        "good",
    ]


def test_acknowledging_and_shelving_say_who_did_it(tmp_path):
    with Service(tmp_path, start_worker=False) as own:
        bring_to_alarm(own, "p")
        key = own.run("keys", "create", "--role", "admin", "--name", "control room").stdout.strip()
        own.http.headers["Authorization"] = f"Bearer {key}"
        until(lambda: own.http.get("/v1/points", headers={"Authorization": ""}).status_code == 401)
        tags = own.call(
            "POST", "/v1/points/p/acknowledge", json={"by": "night shift", "note": "seen"}
        )
        assert (tags["state"], tags["acknowledged"], tags["attention"]) == ("alarm", 1, 1)
        assert (
            own.http.post("/v1/points/p/shelve", json={"until": "2020-01-01T00:00Z"}).status_code
            == 422
        )
        soon = (datetime.now(UTC) + timedelta(seconds=1.5)).isoformat()
        tags = own.call("POST", "/v1/points/p/shelve", json={"until": soon})
        assert (tags["state"], tags["attention"]) == ("alarm", 0)
        until(lambda: own.call("GET", "/v1/points/p")["attention"])
        shelve, acknowledge = own.call("GET", "/v1/points/p/events?limit=2")
        assert (shelve["kind"], shelve["actor"], shelve["until"][:19]) == (
            "shelve",
            "control room",
            soon[:19],
        )
        assert (acknowledge["actor"], acknowledge["note"]) == ("night shift (control room)", "seen")


def test_listings_filter_page_and_refuse_what_they_do_not_know(service):
    bring_to_alarm(service, "listed.1")
    for name in ("listed.2", "listed.3"):
        service.call("PUT", f"/v1/points/{name}", json=POINT)

    def listed(query):
        response = service.http.get(f"/v1/points?contains=listed&{query}")
        return [point["id"][-1] for point in response.json()], response.headers["x-total-count"]

    assert listed("state=alarm") == (["1"], "1")
    assert listed("quality=no_data&state=ok&state=learning&offset=1&limit=5") == (["3"], "2")
    for path in (
        "points?status=alarm",
        "points?state=red",
        "points/listed.1/trend?from=2024",
        "models?x=1",
    ):
        assert service.http.get(f"/v1/{path}").status_code == 422


def test_history_spans_two_years_within_its_budget(tmp_path, database_url):
    budget = {"trend_rows": 40, "aged_captures": 4}
    with Service(tmp_path, database_url=database_url, start_worker=False, **budget) as own:
        own.call("PUT", "/v1/points/old", json=POINT)
        for week in range(104):
            post(own, "old", 168 * week)
        trend = own.call("GET", "/v1/points/old/trend")
        times = [datetime.fromisoformat(time) for time in trend["measured_at"]]
        gaps = [after - before for before, after in pairwise(times)]
        assert (len(times) <= 40, times[0], gaps[-1]) == (True, START, timedelta(weeks=1))
        assert timedelta(weeks=2) < max(gaps) < timedelta(weeks=16)
        assert all(trend["values"]["level_outer_race"] + trend["values"]["velocity_1_mm_s"])

        stored = own.call("GET", "/v1/points/old/captures")
        assert len(stored) == 8
        (reference,) = (capture["id"] for capture in stored if capture["is_reference"])
        for kind in ("npz", "csv"):
            file = own.http.get(
                f"/v1/points/old/captures/{reference}/samples?format={kind}"
            ).content
            again = own.call("POST", "/v1/diagnose", files={"file": file})["indicators"]
            first = own.call("GET", f"/v1/points/old/captures/{reference}")["diagnosis"][
                "indicators"
            ]
            assert again["acceleration_rms_g"] == pytest.approx(first["acceleration_rms_g"])


def test_a_fleet_is_imported_whole_exported_and_listed_worst_first(tmp_path, database_url):
    table = "Plant 1\n\nID;RPM;Sample rate Hz;Power kW;Mounting;Bearing;Description\n"
    table += "a;1.480;25.600;7,5;Rigid;bpfo=3.585 bpfi=5.415 bsf=2.357 ftf=0.398;=1+1\nb;990;12800;;;6205-2RS;\n"
    with Service(tmp_path, database_url=database_url, start_worker=False) as own:
        assert "line 6" in own.http.post("/v1/fleet", content=table + "c;fast;1\n").text
        assert own.call("GET", "/v1/points") == []
        assert own.call("POST", "/v1/fleet", content=table) == {
            "created": 2,
            "updated": 0,
            "unchanged": 0,
            "machines": 0,
            "erased": [],
            "relearning": [],
            "ignored_columns": [],
        }
        settings = own.call("GET", "/v1/points/a/settings")
        assert (settings["rpm"], settings["power_kw"], settings["description"]) == (
            1480,
            7.5,
            "=1+1",
        )
        exported = own.http.get("/v1/fleet").content
        assert b"'=1+1" in exported
        assert own.call("POST", "/v1/fleet", files={"file": exported})["unchanged"] == 2
        partial = "id,rpm,sample_rate_hz,Remarks\na,1480,25600,by the\u00a0door"
        assert own.call("POST", "/v1/fleet", content=partial)["ignored_columns"] == ["remarks"]
        assert own.call("GET", "/v1/points/a/settings") == settings

        bring_to_alarm(own, "z")
        own.call("DELETE", "/v1/points/a")
        assert [(p["id"], p["modbus_address"]) for p in own.call("GET", "/v1/points")] == [
            ("z", 96),
            ("b", 64),
        ]


def test_an_import_says_all_that_is_wrong_and_all_that_it_changes(service):
    head = "Description,Name,Sample rate (Hz),Speed (rpm),Power (kW)\n"
    rows = [
        "#1 pump,imp-1,12800 Hz,1480 rpm,55 kW",
        "#2;=2+2,imp-2,12800,,",
        "x,imp-3,25.6 kHz,990,7",
    ]
    bad = [*rows, "x,imp-1,12800,,", "x,imp 4,12800,,", "x,imp-5,12800,fast,"]
    detail = service.http.post("/v1/fleet", content=head + "\n".join(bad)).json()["detail"]
    assert re.findall(r"line (\d)", detail) == ["5", "6", "7"]
    assert service.call("POST", "/v1/fleet", content=head + "\n".join(rows))["created"] == 3
    settings = service.call("GET", "/v1/points/imp-1/settings")
    assert (settings["description"], settings["rpm"], settings["power_kw"]) == ("#1 pump", 1480, 55)

    rows[2] = "x,imp-3,25600,,7"
    answer = service.call("POST", "/v1/fleet", content=head + "\n".join(rows))
    assert (answer["updated"], answer["unchanged"]) == (1, 2)
    assert answer["erased"] == ["line 4: rpm of imp-3, which was '990.0'"]
    again = service.call("POST", "/v1/fleet", content=service.http.get("/v1/fleet").content)
    assert (again["updated"], again["machines"], again["erased"]) == (0, 0, [])


def test_concurrent_captures_lose_nothing_and_state_survives_a_kill(tmp_path, database_url):
    retention = {"trend_rows": 30, "recent_captures": 2, "aged_captures": 0}
    with Service(
        tmp_path, database_url=database_url, start_worker=False, threads=4, **retention
    ) as own:
        bring_to_alarm(own, "alarmed")
        own.call("PUT", "/v1/points/busy", json=POINT | {"baseline_captures": 40})
        with ThreadPoolExecutor(8) as clients:
            list(clients.map(lambda hour: post(own, "busy", hour), range(40)))
        fleet = own.call("GET", "/v1/points")
        assert [(p["state"], p["captures"]) for p in fleet] == [("alarm", 9), ("ok", 40)]
        own.kill()
        own.start()
        assert own.call("GET", "/v1/points") == fleet
        assert post(own, "busy", 41)["diagnosis"]["baseline"]["changed"] is False
        assert len(own.call("GET", "/v1/points/busy/trend")["measured_at"]) in range(27, 31)
        assert sum(not c["changed_state"] for c in own.call("GET", "/v1/points/busy/captures")) <= 3
        assert (
            own.http.post("/v1/points/busy/captures", content=b"1", headers=RAW).status_code == 422
        )


@pytest.mark.parametrize(("kind", "settings"), [("points", POINT), ("machines", {"rpm": 1800})])
def test_a_conditional_save_undoes_no_other(service, kind, settings):
    def put(header, value, rpm):
        return service.http.put(
            path, json=settings | {"rpm": rpm}, headers={header: value}
        ).status_code

    path = f"/v1/{kind}/conditional"
    assert [put("If-None-Match", "*", 990) for _ in range(2)] == [201, 412]
    tag = service.http.get(f"{path}/settings").headers["ETag"]
    assert [put("If-Match", tag, rpm) for rpm in (1480, 740)] == [200, 412]
    assert service.call("GET", f"{path}/settings")["rpm"] == 1480
    service.call("DELETE", path)
    assert put("If-Match", "*", 990) == 412

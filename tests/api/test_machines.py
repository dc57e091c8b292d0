import numpy as np

from tests.harness import Service
from tests.points import POINT, bring_to_alarm, post, post_at


def test_points_inherit_and_states_roll_up(tmp_path, database_url):
    with Service(tmp_path, database_url=database_url, start_worker=False) as own:
        point = {k: v for k, v in POINT.items() if k != "rpm"} | {"machine": "fan"}
        assert own.http.put("/v1/points/fan.de", json=point).status_code == 404
        assert own.call("PUT", "/v1/machines/fan", json={})["state"] == "learning"
        own.call("PUT", "/v1/points/fan.de", json=point | {"speed_ratio": 2})
        own.call("PUT", "/v1/machines/fan", json={"area": "Roof", "rpm": 900, "power_kw": 11})
        receipt = post(own, "fan.de", 0)
        assert receipt["diagnosis"]["speed"]["stated_rpm"] == 1800
        assert (receipt["point"]["zone"], receipt["point"]["area"]) == ("B", "Roof")
        assert own.call("GET", "/v1/points/fan.de/settings")["rpm"] is None

        own.call(
            "PUT",
            "/v1/machines/fan",
            json={"area": "Roof", "rpm": 900, "velocity_warning_mm_s": 0.5},
        )
        assert [post(own, "fan.de", hour)["point"]["state"] for hour in (1, 2, 3)][-1] in (
            "warning",
            "alarm",
        )
        bring_to_alarm(own, "pump")
        machine = own.call("GET", "/v1/machines/fan")
        assert (machine["attention"], machine["source"], machine["points"]) == (
            1,
            "fan.de",
            ["fan.de"],
        )
        assert [(a["id"], a["state"]) for a in own.call("GET", "/v1/areas")] == [
            ("Roof", machine["state"])
        ]
        assert own.call("GET", "/v1/machines?state=ok") == []
        assert [p["id"] for p in own.call("GET", "/v1/points?area=Roof&machine=fan")] == ["fan.de"]

        assert own.http.delete("/v1/machines/fan").status_code == 409
        own.call("DELETE", "/v1/points/fan.de")
        own.call("DELETE", "/v1/machines/fan")
        assert own.call("GET", "/v1/machines") == []


def test_a_sensor_that_hears_nothing_while_its_machine_runs_is_at_fault(service):
    service.call("PUT", "/v1/machines/mill", json={})
    for name in ("mill.de", "mill.nde"):
        service.call("PUT", f"/v1/points/{name}", json=POINT | {"machine": "mill"})

    def hiss(name, hour):
        samples = np.random.default_rng(hour).normal(0, 0.001, 12800)
        return post_at(service, name, hour, samples)["point"]["quality"]

    assert {hiss(name, hour) for hour in range(5) for name in ("mill.de", "mill.nde")} == {
        "stopped"
    }
    qualities = [
        (hiss("mill.de", hour), post(service, "mill.nde", hour))[0] for hour in range(5, 9)
    ]
    assert qualities[-1] == "sensor_fault"


def test_the_fleet_table_holds_machines(tmp_path):
    table = "id,sample_rate_hz,machine,area,machine_rpm\na,12800,m1,Mill,1480\nb,12800,m1,,\n,,spare,Store,\n"
    with (
        Service(tmp_path / "first", start_worker=False) as own,
        Service(tmp_path / "second", start_worker=False) as other,
    ):
        assert (
            "another machine_rpm"
            in own.http.post("/v1/fleet", content=table + "c,12800,m1,,990").text
        )
        own.call("POST", "/v1/fleet", content=table)
        machines = own.call("GET", "/v1/machines")
        assert [(m["id"], m["area"], m["rpm"], m["points"]) for m in machines] == [
            ("m1", "Mill", 1480, ["a", "b"]),
            ("spare", "Store", None, []),
        ]
        other.call("POST", "/v1/fleet", content=own.http.get("/v1/fleet").content)
        assert other.call("GET", "/v1/machines") == machines

        header = table.splitlines()[0]
        for rows, expected in [
            ("c,12800,m1,,\nd,12800,spare,,", [("Mill", 1480), ("Store", None)]),
            ("a,12800,m1,,\nb,12800,m1,,\nc,12800,m1,Mill,", [("Mill", None), ("Store", None)]),
        ]:
            own.call("POST", "/v1/fleet", content=f"{header}\n{rows}")
            assert [(m["area"], m["rpm"]) for m in own.call("GET", "/v1/machines")] == expected


def test_the_strongest_point_of_a_shared_line_is_its_source(service, data):
    service.call("PUT", "/v1/machines/ims", json={"rpm": 2000})
    settings = {"sample_rate_hz": 20480, "scale": 0.001, "bearing": "ZA-2115", "machine": "ims"}
    for number in (2, 4, 1):
        service.call("PUT", f"/v1/points/ims{number}", json=settings)
        signals = np.load(data / f"ims/bearing_{number}.npz")["captures"]
        for hour, signal in enumerate([*signals[:8], *signals[-12:-2]]):
            post_at(service, f"ims{number}", hour, signal)
    points = service.call("GET", "/v1/points?machine=ims")
    assert {point["source"] for point in points} == {"ims1"}
    assert sorted("stronger at ims1" in point["reason"] for point in points) == [False, True, True]
    assert service.call("GET", "/v1/machines/ims")["source"] == "ims1"

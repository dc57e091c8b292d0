import io
import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import brinell
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import need_program
from tests.harness import RAW, Service

WINDOW = brinell.simulate("outer_race", seed=2)[:2048]
FIELDS = {"sample_rate_hz": 12800, "rpm": 1800, "model": "simulated"}
BODY = FIELDS | {"samples": WINDOW.tolist()}


def test_every_form_of_a_capture_gets_the_same_answer(service):
    file = io.BytesIO()
    np.save(file, WINDOW)
    answers = [
        service.call("POST", "/v1/diagnose", json=BODY),
        service.call("POST", "/v1/diagnose", json=BODY | {"samples": [BODY["samples"]]}),
        service.call(
            "POST", "/v1/diagnose", content=json.dumps(BODY), headers={"Content-Type": "text/plain"}
        ),
        service.call("POST", "/v1/diagnose", content=iter([json.dumps(BODY).encode("utf-8-sig")])),
        service.call("POST", "/v1/diagnose", data=FIELDS | {"unit": "g"}, files={"file": file}),
        service.post_samples("/v1/diagnose", WINDOW, **FIELDS),
        brinell.diagnose(WINDOW, **FIELDS).model_dump(mode="json"),
    ]
    assert answers[0]["faults"] == ["outer_race"]
    assert {answer["summary"] for answer in answers} == {answers[0]["summary"]}


def test_the_answer_calls_channels_what_the_file_does_and_states_its_inputs(service):
    columns = [
        np.arange(12800) / 12800,
        *(brinell.simulate(c, seconds=1) for c in ("normal", "ball")),
    ]
    file = io.BytesIO()
    np.savetxt(
        file,
        np.transpose([*columns, 0 * columns[0]]),
        delimiter=",",
        header="time,x,y,z",
        comments="",
    )
    fields = {"rpm": 1800, "bearing": "ER-12K", "channel": "z|x|y", "unit": "mg", "scale": 1000}
    answer = service.call("POST", "/v1/diagnose", data=fields, files={"file": file})
    assert "in channel y" in answer["summary"]
    assert "Channel z is flat" in answer["summary"]
    stated = {"sample_rate_hz": 12800, "unit": "mg", "scale": 1000, "bearing": "ER-12K"}
    assert (stated | {"channels": ["z", "x", "y"]}).items() <= answer["inputs"].items()


JAVA = """
import java.net.URI; import java.net.http.*; import java.nio.file.Path;
class Post { public static void main(String[] a) throws Exception {
  var body = HttpRequest.BodyPublishers.ofFile(Path.of("body.json"));
  var request = HttpRequest.newBuilder(URI.create(a[0])).POST(body).build();
  var client = HttpClient.newHttpClient();
  for (int i = 0; i < 2; i++) System.out.println(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
}}"""


@pytest.mark.parametrize(
    "command", [["java", "Post.java"], ["curl", "-s", "--http2", "-d", "@body.json"]]
)
def test_a_client_that_offers_http2_is_served(service, tmp_path, command):
    need_program(command[0])
    (tmp_path / "Post.java").write_text(JAVA)
    (tmp_path / "body.json").write_text(json.dumps(BODY))
    printed = subprocess.check_output([*command, f"{service.url}/v1/diagnose"], cwd=tmp_path)
    assert {json.loads(line)["condition"] for line in printed.splitlines()} == {"fault"}


def changed(**fields):
    return json.dumps({name: value for name, value in (BODY | fields).items() if value is not None})


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (changed(samples=[*BODY["samples"], float("nan")]), 422, "NaN"),
        (changed(samples=[*BODY["samples"], None]), 422, "null"),
        (changed(samples=[*BODY["samples"], "1"]), 422, "text"),
        (changed(samples=[*BODY["samples"], 1e300]), 422, "too large"),
        (changed(samples=[BODY["samples"], [1]]), 422, "same length"),
        (changed(samples=[[x] * 3 for x in BODY["samples"]]), 422, "not for each instant"),
        (changed(samples=[[BODY["samples"]]]), 422, "shape"),
        (changed(samples=[1.7e308, -1.7e308] * 200), 422, "too large"),
        (changed(samples=[]), 422, "empty"),
        (changed(samples=[1, 2]), 422, "too short"),
        (changed(samples=None), 422, "samples"),
        (changed(rpm_min=2000, rpm_max=900), 422, "rpm_max"),
        (changed(rpm=0), 422, "stopped"),
        (changed(rpm=True), 422, "rpm"),
        (changed(rpm=BODY["samples"]), 422, "rpm"),
        (changed(unit="mm/s"), 422, "unit"),
        (changed(units="mg"), 422, "units: there is no such field"),
        (changed(bearing="banana"), 422, "not in the catalogue"),
        (changed(model="nothing"), 404, "there are: "),
        (changed()[:-9], 422, "not valid JSON"),
        ("[" * 5000, 422, "not valid JSON"),
        (json.dumps(BODY["samples"]), 422, "object"),
        ("", 422, "empty"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_problem_that_names_the_cause_and_no_sample(
    service, content, status, cause
):
    response = service.http.post("/v1/diagnose", content=content)
    assert (response.status_code, response.headers["content-type"]) == (
        status,
        "application/problem+json",
    )
    assert cause in response.json()["detail"]
    assert str(BODY["samples"][0])[:8] not in response.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (WINDOW.tobytes()[1:], "4 bytes"),
        (np.full(999, np.nan, "f4").tobytes(), "NaN"),
        (b"0.123456\n" * 400, "multipart"),
    ],
    ids=["cut", "nan", "text"],
)
def test_bad_raw_data_is_refused(service, content, cause):
    response = service.http.post("/v1/diagnose", content=content, params=FIELDS, headers=RAW)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


@given(
    st.sampled_from([256, 300, 2048, 5001]),
    st.sampled_from([1e-30, 1e-20, 1, 1e15, 1e38]),
    st.sampled_from(["noise", "spike", "tone", "step"]),
    st.floats(100, 1e6) | st.just(12800),
    st.floats(1, 200_000) | st.just(1800) | st.none(),
    st.sampled_from(
        [
            None,
            "6203",
            "22216 + 6309 outer ring turns",
            "ZA-2115",
            {"bpfo": 1, "bpfi": 1.01, "bsf": 0.5, "ftf": 0.21},
            {"bpfo": 59, "bpfi": 60, "bsf": 30, "ftf": 0.49},
        ]
    ),
)
def test_no_signal_gives_a_server_error(service, length, size, kind, rate, rpm, bearing):
    time = np.arange(length)
    shape = {
        "noise": np.random.default_rng(length).normal(size=length),
        "spike": time == 99,
        "tone": np.sin(time),
        "step": time > 99,
    }
    samples = size * (shape[kind] + 1e-3 * np.sin(time**2.0))
    body = BODY | {
        "samples": samples.tolist(),
        "sample_rate_hz": rate,
        "rpm": rpm,
        "bearing": bearing,
        "details": True,
    }
    assert service.http.post("/v1/diagnose", json=body).status_code in (200, 422)


@given(
    st.lists(
        st.sampled_from(
            [
                b"--b",
                b"\r\n",
                b"--",
                b'Content-Disposition: form-data; name="file"',
                b"a: name=rpm",
                b"\xff",
                b"1",
            ]
        ),
        max_size=14,
    )
)
def test_any_multipart_body_is_refused_cleanly(service, parts):
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert (
        service.http.post("/v1/diagnose", content=b"".join(parts), headers=headers).status_code
        == 422
    )


def test_a_plant_imports_its_own_bearings(tmp_path, database_url):
    table = "name,balls,ball diameter,pitch diameter\nFan DE,11,7.5,41\n"
    geometry = {"balls": 11, "ball_diameter": 7.5, "pitch_diameter": 41}
    samples, fields = brinell.simulate("inner_race", bearing=geometry), {"sample_rate_hz": 12800}
    with Service(tmp_path, database_url=database_url, start_worker=False) as own:
        point = fields | {"bearing": "fan de + 6309"}
        assert own.http.put("/v1/points/fan", json=point).status_code == 422
        assert own.call("POST", "/v1/bearings", content=table) == {"created": 1, "updated": 0}
        own.call("PUT", "/v1/points/fan", json=point)
        assert own.post_samples("/v1/points/fan/captures", samples)["diagnosis"]["faults"] == [
            "inner_race"
        ]
        assert (
            own.call("POST", "/v1/fleet", content=own.http.get("/v1/fleet").content)["created"] == 0
        )
        assert own.http.delete("/v1/bearings/Fan DE").status_code == 409
        own.call("DELETE", "/v1/points/fan")
        own.call("DELETE", "/v1/bearings/Fan DE")
        assert "Fan DE" not in [entry["name"] for entry in own.call("GET", "/v1/bearings")]


def test_a_batch_keeps_its_order_and_a_bad_capture_spoils_no_other(service):
    healthy = FIELDS | {"samples": brinell.simulate(seed=1)[:2048].tolist()}
    captures = [BODY, BODY | {"rpm": -1}, 7, healthy]
    results = service.call("POST", "/v1/diagnose/batch", json={"captures": captures})["results"]
    assert [each.get("condition") or each["error"]["status"] for each in results] == [
        "fault",
        422,
        422,
        "normal",
    ]


def test_the_limits_admit_ten_seconds_of_three_channels_as_json(service):
    samples = np.random.default_rng(0).normal(size=(3, 512_000)).tolist()
    body = {"samples": samples, "sample_rate_hz": 51200, "rpm": 1480, "bearing": "6205"}
    assert service.call("POST", "/v1/diagnose", json=body)["condition"] == "no_fault_found"


def answer_to_headers(service, length):
    with socket.create_connection(("127.0.0.1", service.port), timeout=10) as connection:
        connection.sendall(
            f"POST /v1/diagnose HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()
        )
        return connection.recv(4096).split()[1]


def test_an_oversize_body_is_refused_before_it_is_read(service):
    assert answer_to_headers(service, 2**40) == b"413"


def test_a_small_service_sheds_what_it_cannot_take(tmp_path):
    limits = {"threads": 1, "queue_size": 1, "max_json_bytes": 10**5, "body_timeout_s": 1}
    long = brinell.simulate(seconds=120).tobytes()
    with (
        Service(tmp_path, start_worker=False, **limits) as small,
        ThreadPoolExecutor(12) as clients,
    ):
        posts = [
            clients.submit(
                small.http.post, "/v1/diagnose", content=long, params=FIELDS, headers=RAW
            )
            for _ in range(12)
        ]
        assert small.http.get("/health/ready").status_code == 200
        answers = {
            (r.status_code, r.headers.get("retry-after")) for r in (post.result() for post in posts)
        }
        assert answers == {(200, None), (503, "1")}
        assert small.http.post("/v1/diagnose", content=iter([b" " * 50_000] * 3)).status_code == 413
        assert answer_to_headers(small, 100) == b"408"
        assert small.call("POST", "/v1/diagnose", json=BODY)["condition"] == "fault"


def test_metrics_and_logs_follow_a_request(service):
    response = service.http.post("/v1/diagnose", json=BODY, headers={"X-Request-ID": "trace-1"})
    metrics = service.http.get("/metrics").text
    (line,) = [
        json.loads(line) for line in service.log.read_text().splitlines() if "trace-1" in line
    ]
    assert response.headers["x-request-id"] == "trace-1"
    assert (line["path"], line["status"]) == ("/v1/diagnose", 200)
    assert 'brinell_diagnoses_total{condition="fault"}' in metrics
    assert 'route="/v1/diagnose",status="200"' in metrics

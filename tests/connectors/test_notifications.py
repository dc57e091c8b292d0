import email
import time
from datetime import UTC, datetime, timedelta

import brinell
import numpy as np
from aiosmtpd.controller import Controller
from brinell.monitoring.point import PointSettings
from brinell.recordings.payloads import Payload
from brinell.service.runtime import Runtime
from brinell.settings import Settings

from tests.connectors.clients import Webhook
from tests.harness import Service, free_port, until
from tests.points import POINT, bring_to_alarm, post


def settled(service, hook):
    """The titles, once a later message shows that nothing else is on its way."""
    service.call("PUT", "/v1/points/last", json=POINT)
    service.post_samples("/v1/points/last/captures", [1] * 4096)
    until(lambda: hook.titles and hook.titles[-1].startswith("last: "))
    return hook.titles[:-1]


def test_each_change_that_needs_a_person_is_told_once(tmp_path):
    with (
        Webhook() as hook,
        Service(
            tmp_path, notify_urls=hook.url, public_url="https://plant.example/", start_worker=False
        ) as own,
    ):
        own.call("PUT", "/v1/machines/fan", json={"area": "Roof @everyone <b>"})
        own.call("PUT", "/v1/points/de", json=POINT | {"machine": "fan"})
        for hour in range(10):
            post(own, "de", hour, *(["outer_race", 8] if hour > 4 else []))
        own.call("POST", "/v1/points/de/acknowledge")
        own.call("DELETE", "/v1/points/de/shelve")
        own.call("POST", "/v1/points/de/repair")
        own.call("PUT", "/v1/points/loose", json=POINT | {"stale_after_s": 1})
        for seed in range(4):
            own.post_samples("/v1/points/loose/captures", [seed] * 4096)
            own.post_samples("/v1/points/loose/captures", brinell.simulate(seed=seed, seconds=0.5))
        until(lambda: "stopped arriving" in "".join(hook.titles))
        titles = settled(own, hook)
        assert titles[0] == "fan, point de: warning: outer race"
        assert titles[1].startswith("fan, point de: alarm: outer race (severe)")
        assert [title for title in titles if title.startswith("loose")] == [
            "loose: cannot be judged: the sensor is at fault",
            "loose: cannot be judged: captures have stopped arriving",
        ]
        assert len(set(titles)) == len(titles) <= 5
        body = hook.messages[0]["message"]
        assert "Advice: Plan an inspection of the bearing" in body
        assert body.endswith("https://plant.example/#fleet/de")
        assert ("Roof" in body, "@everyone" in body) == (True, False)


def test_an_outage_soon_after_another_is_told_once_it_lasts(monkeypatch):
    monkeypatch.setattr("brinell.service.plant.point_record.LASTING", timedelta(seconds=1))
    runtime = Runtime(Settings.load())
    runtime.points.put("p", PointSettings(**POINT), None)

    def told():
        runtime.points.tell_of_time()
        with runtime.database.read() as connection:
            return connection.exec_driver_sql("SELECT count(notice) FROM events").scalar()

    for samples in (np.ones(4096, "f4"), brinell.simulate(seconds=1), np.ones(4096, "f4")):
        runtime.ingest.submit("p", Payload.unlabelled(samples.tobytes(), "")).result()
    assert told() == 1
    until(lambda: told() == 2)
    assert told() == 2
    runtime.stop()


def test_a_refused_address_neither_floods_nor_blocks_the_others(tmp_path):
    mails = []

    class Postbox:
        async def handle_RCPT(self, _server, _session, envelope, address, _options):
            envelope.rcpt_tos.append(address)
            return "550 no such user" if address.startswith("gone") else "250 OK"

        async def handle_DATA(self, _server, _session, envelope):
            mails.append(email.message_from_bytes(envelope.content)["Subject"])
            return "250 OK"

    server = Controller(Postbox(), "127.0.0.1", free_port())
    server.start()
    url = f"mailto://127.0.0.1:{server.port}?from=brinell@plant.example&to=gone@plant.example,crew@plant.example"
    with Service(tmp_path, notify_urls=url, start_worker=False) as own:
        bring_to_alarm(own, "de")
        until(lambda: "alarm" in "".join(mails))
        until(lambda: "receiver 1.1" in own.log.read_text())
    server.stop()
    assert len(set(mails)) == len(mails)


def test_what_a_shelving_hid_is_told_at_its_end(tmp_path):
    with Webhook() as hook, Service(tmp_path, notify_urls=hook.url, start_worker=False) as own:
        own.call("PUT", "/v1/points/de", json=POINT)
        until_then = datetime.now(UTC) + timedelta(seconds=4)
        own.call("POST", "/v1/points/de/shelve", json={"until": until_then.isoformat()})
        bring_to_alarm(own, "de")
        until(lambda: hook.titles)
        assert datetime.now(UTC) > until_then
        (title,) = settled(own, hook)
        assert title.startswith("de: alarm: outer race")


def test_a_kill_and_a_dead_receiver_lose_nothing(tmp_path, database_url):
    dead = Webhook()
    with Webhook() as live:
        urls = f"{dead.url} {live.url}"
        with Service(
            tmp_path, database_url=database_url, notify_urls=urls, start_worker=False
        ) as own:
            bring_to_alarm(own, "de")
            until(lambda: any("alarm" in title for title in live.titles))
            until(lambda: "brinell_receivers_failing 1" in own.http.get("/metrics").text)
            time.sleep(0.2)
            own.kill()
            own.start()
            with dead:
                assert settled(own, dead) == live.titles[: len(dead.titles) - 1]
                until(lambda: live.titles == dead.titles)
    assert "hush" not in own.log.read_text()


def test_replicas_tell_once_and_bundle_a_flood(tmp_path, postgres):
    with Webhook() as hook:
        shared = {"database_url": postgres, "notify_urls": hook.url, "start_worker": False}
        with (
            Service(tmp_path / "a", **shared) as first,
            Service(tmp_path / "b", **shared) as second,
        ):
            names = [f"p{n:03}" for n in range(100)]
            second.call(
                "POST",
                "/v1/fleet",
                content="id,sample_rate_hz\n" + "".join(f"{n},12800\n" for n in names),
            )
            for number, name in enumerate(names):
                (first, second)[number % 2].post_samples(f"/v1/points/{name}/captures", [1] * 4096)

            def told():
                return "".join(each["title"] + each["message"] for each in hook.messages)

            until(lambda: "p099: " in told())
            assert {told().count(f"{name}: ") for name in names} == {1}
            assert len(hook.messages) <= 10
            time.sleep(0.2)
            first.kill()
            count = len(hook.messages)
            assert len(settled(second, hook)) == count


def test_the_test_command_says_who_was_reached(tmp_path):
    with Webhook() as hook:
        done = Service(tmp_path, notify_urls=f"{hook.url},{Webhook().url}").run(
            "notify-test", check=False
        )
    assert (done.returncode, hook.titles) == (1, ["A test from Brinell"])
    assert (
        "receiver 1 (JSON): sent\nreceiver 2 (JSON): the message was not delivered. A Conn"
        in done.stdout
    )
    mistyped = Service(tmp_path, notify_urls="jsno://me:hush@127.0.0.1").run("serve", check=False)
    assert "URL 1 of notify_urls" in mistyped.stderr
    assert "hush" not in done.stdout + done.stderr + mistyped.stderr

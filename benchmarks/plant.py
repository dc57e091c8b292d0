"""A plant's views through HTTP and the console, small and ten times as large."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial

from playwright.sync_api import sync_playwright

from benchmarks.figures import duration, publish, race
from benchmarks.windows import ims_signal
from tests.harness import Service

_DRAWN = "document.querySelectorAll('.js-plotly-plot .main-svg').length >= {}"
_LISTED = "document.querySelector('main tbody tr')"
_POINT = "/v1/points/p0"
VIEWS = {
    "The plant's roll-up": ("/v1/plant", "#fleet", _LISTED),
    "Machines": ("/v1/machines", "#machines", _LISTED),
    "A search of the points": ("/v1/points?search=p19", None, None),
    "The fleet's export": ("/v1/fleet", None, None),
    "A point's trend": (f"{_POINT}/trend?limit=50000", "#fleet/p0", _DRAWN.format(3)),
    "A stored capture": (f"{_POINT}/captures/20", "#fleet/p0/20", _DRAWN.format(3)),
    "Its envelope spectrum": (f"{_POINT}/captures/20/curves/envelope", None, None),
    "Its samples as CSV": (f"{_POINT}/captures/20/samples?format=csv", None, None),
}


def fleet_table(points):
    rows = (f"p{n},20480,2000,ZA-2115,m{n // 4},Area {n // 100}" for n in range(points))
    return "\n".join(["id,sample_rate_hz,rpm,bearing,machine,area", *rows])


def stock(service, size):
    """500 points, 2000 rows of trend and captures of 2 s, each times ``size``."""
    with service:
        service.call("POST", "/v1/fleet", content=fleet_table(500 * size))
        for step in range(20):
            at = datetime.now(UTC) - timedelta(minutes=20 - step)
            signal = ims_signal(2 * size + 1, 20480)[1000 * step :][: 40960 * size]
            service.post_samples(f"{_POINT}/captures", signal, measured_at=at.isoformat())
    with closing(sqlite3.connect(service.folder / "data/brinell.sqlite")) as database, database:
        database.execute(
            "UPDATE points SET (status, latest) = (SELECT status, latest FROM points WHERE id = 'p0')"
        )
        database.executemany(
            "INSERT INTO trends SELECT slot, -:n, datetime(measured_at, -:n || ' hours'), digest, "
            "received_at, tags FROM trends WHERE serial = 1",
            ({"n": n} for n in range(1, 2000 * size - 19)),
        )


def times(folder, size, page):
    service = Service(f"{folder}/{size}", start_worker=False)
    stock(service, size)

    def show(address, sign):
        page.goto("about:blank")
        page.goto(f"{service.url}/{address}")
        while not page.evaluate(f"Boolean({sign})"):
            page.wait_for_timeout(10)

    with Service(service.folder, start_worker=False) as service:
        found = {}
        for name, (path, address, sign) in VIEWS.items():
            (over_http,) = race(lambda path=path: service.http.get(path).raise_for_status())
            found[name] = [
                over_http,
                *(race(partial(show, address, sign), rounds=2) if address else [None]),
            ]
        table = fleet_table(500 * size).replace(",2000,", ",1990,")
        (trial,) = race(
            lambda: service.call("POST", "/v1/fleet?trial=true", content=table), rounds=1
        )
    return found | {"A trial import that changes every point": [trial, None]}


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        ).new_page()
        small, large = times(folder, 1, page), times(folder, 10, page)
    rows = [
        [
            name,
            *(
                " / ".join(map(duration, pair)) if pair[0] else ""
                for pair in zip(small[name], large[name], strict=True)
            ),
        ]
        for name in small
    ]
    publish("speed", "plant", ["Small / ten times as large", "HTTP", "Console"], rows)

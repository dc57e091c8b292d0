"""Repeated kills of the service, and restarts of its database."""

import random
import subprocess
import tempfile
import time
from contextlib import ExitStack

from benchmarks.figures import duration
from benchmarks.resilience.traffic import Traffic
from modelling.corpus import ROOT
from tests.harness import Service, free_port, until

HEADINGS = ["Fault", "Acknowledged", "Lost", "Answers of 500", "Back after"]
KILLS = 50


def kill_row(folder):
    chance = random.Random(0)
    with Service(folder) as own:
        with Traffic(own) as traffic:
            for _ in range(KILLS):
                time.sleep(chance.uniform(0.1, 4))
                if chance.random() < 0.3 and own.children():
                    own.children()[0].kill()
                else:
                    own.kill()
                    own.start()
        return [
            f"{KILLS} rounds of `kill -9` on the server or its worker, SQLite",
            *traffic.audit(),
            "",
        ]


def restart_row(folder):
    with ExitStack() as stack:
        home, port = stack.enter_context(tempfile.TemporaryDirectory()), free_port()

        def postgres(action):
            subprocess.run(["bash", ROOT / ".ci/postgres", action, home, str(port)], check=True)

        postgres("start")
        stack.callback(postgres, "stop")
        own, recoveries = (
            stack.enter_context(
                Service(folder, database_url=f"postgresql://postgres@127.0.0.1:{port}/postgres")
            ),
            [],
        )
        with Traffic(own) as traffic:
            for _ in range(3):
                time.sleep(6)
                postgres("stop")
                time.sleep(3)
                postgres("start")
                started, seen = time.perf_counter(), len(traffic.captures)
                until(
                    lambda seen=seen: (
                        len(traffic.captures) > seen and own.http.get("/health/ready").is_success
                    )
                )
                recoveries.append(time.perf_counter() - started)
        return ["3 restarts of PostgreSQL", *traffic.audit(), duration(max(recoveries))]

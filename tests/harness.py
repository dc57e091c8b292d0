"""Real processes for tests and benchmarks: the service, its commands, and databases."""

import contextlib
import getpass
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

import httpx
import numpy as np
import psutil
import sqlalchemy as sa
from brinell.mechanics.simulator import simulate

ROOT = Path(__file__).resolve().parent.parent
BRINELL = [sys.executable, "-m", "brinell"]
RAW = {"Content-Type": "application/octet-stream"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def until(check, timeout=30, every=0.05):
    """Wait for a true value and return it."""
    deadline = time.monotonic() + timeout
    while not (value := check()):
        assert time.monotonic() < deadline, f"still false after {timeout} s"
        time.sleep(every)
    return value


def connect_to_postgres(url, database=None):
    """Each statement is committed. Name another database of the server to alter the URL's own."""
    url = sa.make_url(url).set(drivername="postgresql+psycopg", database=database)
    return sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool).connect()


@contextlib.contextmanager
def postgres_database(admin_url):
    url, name = sa.make_url(admin_url), f"t{uuid.uuid4().hex}"
    with connect_to_postgres(url) as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield url.set(drivername="postgresql", database=name).render_as_string(False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


def fill_disk(folder):
    """Take all the room on a small disk. Deleting the returned file gives it back."""
    path = folder / "ballast"
    size = shutil.disk_usage(folder).total
    assert size <= 2**30, f"{folder} is not on a small disk"
    with contextlib.suppress(OSError), path.open("ab", buffering=0) as ballast:
        for _ in range(size // 2**20 + 2):
            ballast.write(bytes(2**20))
    return path


class SmallDisk:
    """A folder on a real file system of so many bytes, which can be filled. It needs root."""

    def __init__(self, folder, size):
        self.folder, self.size = Path(folder), size

    def fill(self, but=0):
        self._ballast = fill_disk(self.folder)
        self.free(but)

    def free(self, size=None):
        """By default, all that was filled."""
        if size is None:
            self._ballast.unlink()
        else:
            os.truncate(self._ballast, max(0, self._ballast.stat().st_size - size))

    def used(self):
        return shutil.disk_usage(self.folder).used

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        command = ["mount", "-t", "tmpfs", "-o", f"size={self.size}", "tmpfs", self.folder]
        subprocess.run(command, check=True)
        return self

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.folder], check=True)


class Service:
    """``brinell serve`` on a free port, which can be stopped, killed and started again."""

    def __init__(self, folder, command=BRINELL, prefix=(), **settings):
        self.folder, self.command, self.prefix = Path(folder), command, list(prefix)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        settings = {"data_dir": self.folder / "data", "port": self.port} | settings
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("BRINELL_")}
        self.env |= {f"BRINELL_{k.upper()}": str(v) for k, v in settings.items() if v is not None}
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        self.log = self.folder / "log"
        self.process = None

    def launch(self, *arguments):
        with self.log.open("a") as log:
            command = [*self.prefix, *self.command, *arguments]
            return subprocess.Popen(command, env=self.env, stdout=log, stderr=log, cwd=self.folder)

    def start(self):
        self.process = self.launch("serve")
        until(self._listens, timeout=240, every=0.02)
        return self

    def _listens(self):
        assert self.process.poll() is None, self.log.read_text()
        return listens(self.port)

    def children(self):
        return psutil.Process(self.process.pid).children()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(60)

    def kill(self):
        self.stop(signal.SIGKILL)

    def run(self, *arguments, check=True):
        """Run a command on this service's data."""
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, capture_output=True, text=True, cwd=self.folder, timeout=600
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def key(self, role):
        return {
            "Authorization": f"Bearer {self.run('keys', 'create', '--role', role).stdout.strip()}"
        }

    def call(self, method, path, **options):
        response = self.http.request(method, path, **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def post_samples(self, path, samples, **fields):
        content = np.asarray(samples, "<f4").tobytes()
        return self.call("POST", path, content=content, params=fields, headers=RAW)

    def upload_simulated(self, dataset, speeds=(1800,), seed=0, seconds=2):
        for rpm in speeds:
            for number, label in enumerate(["normal", "outer_race", "inner_race"]):
                samples = simulate(label, rpm=rpm, seconds=seconds, seed=seed + number)
                path = f"/v1/datasets/{dataset}/recordings"
                self.post_samples(path, samples, sample_rate_hz=12800, rpm=rpm, label=label)

    def request_training(self, **order):
        return self.call("POST", "/v1/trainings", json=order)["id"]

    def finished(self, training, timeout=240):
        def look():
            state = self.call("GET", f"/v1/trainings/{training}")
            return state if state["finished_at"] else None

        return until(look, timeout, every=0.1)

    def train(self, **order):
        state = self.finished(self.request_training(**order))
        assert state["status"] == "succeeded", state
        return state

    def export(self, model):
        """The file of its first version."""
        return self.http.get(f"/v1/models/{model}/versions/1/export").raise_for_status().content

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop()
        self.http.close()


class Broker:
    """Mosquitto. Unless its options say otherwise, a restart loses all that it held."""

    def __init__(self, folder=None, *options):
        self.port = free_port()
        self.arguments = ["-p", str(self.port)]
        if folder:
            lines = [
                f"user {getpass.getuser()}",
                f"listener {self.port} 127.0.0.1",
                "allow_anonymous true",
            ]
            (folder / "mosquitto.conf").write_text("\n".join([*lines, *options, ""]))
            self.arguments = ["-c", folder / "mosquitto.conf"]
        self.url = f"mqtt://127.0.0.1:{self.port}"

    def start(self):
        path = {"PATH": f"{os.environ['PATH']}:/usr/sbin"}
        command = ["mosquitto", *self.arguments]
        self.process = subprocess.Popen(command, env=path, stderr=subprocess.DEVNULL)
        until(lambda: listens(self.port))
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)

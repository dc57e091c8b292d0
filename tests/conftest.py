import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from modelling import corpus
from tests.harness import Broker, Service, SmallDisk, postgres_database

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("BRINELL_TEST_EXAMPLES", 60)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("BRINELL_TEST_NO_SKIP") else pytest.skip)(f"needs {what}")
    return present


def need_program(name):
    return need(shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin"), name)


@pytest.fixture(autouse=True)
def _away_from_the_users_data(monkeypatch, tmp_path):
    monkeypatch.setenv("BRINELL_DATA_DIR", str(tmp_path / "own"))
    monkeypatch.delenv("BRINELL_DATABASE_URL", raising=False)


@pytest.fixture(scope="session")
def data():
    need((corpus.DATA / "cwru").is_dir(), "the public recordings (BRINELL_RECORDINGS)")
    return corpus.DATA


@pytest.fixture
def postgres():
    admin_url = need(os.environ.get("BRINELL_TEST_POSTGRES"), "PostgreSQL (BRINELL_TEST_POSTGRES)")
    with postgres_database(admin_url) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgres") if request.param == "postgresql" else None


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """Shared, so each test uses names of its own."""
    with Service(tmp_path_factory.mktemp("service")) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def broker():
    need_program("mosquitto")
    with Broker() as running:
        yield running


@pytest.fixture
def tls_files(tmp_path):
    """A self-signed certificate for 127.0.0.1, and its key."""
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = [need_program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    request += ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    return certificate, key


@pytest.fixture
def small_disk(tmp_path):
    """Gives a folder on a real file system of so many bytes."""

    def mount(size):
        try:
            return mounted.enter_context(SmallDisk(tmp_path / "disk", size)).folder
        except subprocess.CalledProcessError:
            pytest.skip("needs the right to mount a file system")

    with ExitStack() as mounted:
        yield mount

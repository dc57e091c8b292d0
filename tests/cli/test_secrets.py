import pytest
import sqlalchemy as sa
from brinell.errors import InvalidInputError
from brinell.settings import Settings
from brinell.store.database import url_of
from brinell.urls import Address
from hypothesis import given
from hypothesis import strategies as st

from tests.harness import Service, free_port


@given(st.text("ab@:/?#&[]!", min_size=1))
def test_a_password_is_taken_as_it_is_typed(password):
    url = url_of(Settings.load(database_url=f"postgresql://me@site:{password}@db:5433/plant"))
    assert (url.username, url.password, url.host, url.port) == ("me@site", password, "db", 5433)
    assert sa.make_url(url.render_as_string(hide_password=False)) == url


def test_an_ambiguous_url_is_refused_unseen():
    with pytest.raises(InvalidInputError, match="%40") as refusal:
        Address.parse("postgresql://db/plant?password=one@two", "database_url")
    assert "two" not in str(refusal.value)


@pytest.mark.parametrize(
    "arguments",
    [
        "keys list --database-url postgresql://me:hush@hush@HOST/plant",
        "keys list --database-url postgresql://me:hush/plant",
        "simulate --url http://me:hush@hush@HOST",
        "simulate --url me:hush@HOST",
        "simulate --url http://me:hush",
        "simulate --url http://HOST --key hush\x01",
        "serve --mqtt-url mqtt://me:hush@hush@HOST/a+b",
    ],
)
def test_no_error_shows_a_secret(tmp_path, arguments):
    arguments = arguments.replace("HOST", f"127.0.0.1:{free_port()}").split(" ")
    done = Service(tmp_path).run(*arguments, check=False)
    assert done.stderr.startswith("error: ")
    assert "hush" not in done.stdout + done.stderr


def test_a_secret_may_come_from_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("BRINELL_DATABASE_URL_FILE", str(tmp_path / "url"))
    with pytest.raises(InvalidInputError, match="BRINELL_DATABASE_URL_FILE: No such file"):
        Settings.load()
    (tmp_path / "url").write_text("postgresql://me:hush@db/plant\n")
    assert url_of(Settings.load()).password == "hush"


def test_files_are_private_in_a_folder_that_was_there_before(tmp_path):
    (data := tmp_path / "data").mkdir(mode=0o755)
    for name in ("admin.key", "brinell.sqlite"):
        (data / name).touch(mode=0o644)
    with Service(tmp_path, create_admin_key=True) as own:
        own.http.headers["Authorization"] = f"Bearer {(data / 'admin.key').read_text().strip()}"
        own.upload_simulated("d")
        own.train(model="m", dataset="d")
        own.stop()
        assert [file.name for file in data.iterdir() if file.stat().st_mode & 0o077] == []

import re
import ssl

import httpx
import pytest

from tests.harness import Service, until

PUBLIC = {"GET /health/live", "GET /health/ready", "GET /v1/vocabulary"}
READ_POSTS = {
    "POST /v1/diagnose",
    "POST /v1/diagnose/batch",
    "POST /v1/channels",
    "POST /v1/curves/{kind}",
    "POST /v1/reports",
}
INGEST = {"POST /v1/points/{id}/captures", "POST /v1/datasets/{name}/recordings"}


def test_each_route_against_each_role(tmp_path):
    own = Service(tmp_path, start_worker=False)
    keys = {None: {}, "wrong": {"Authorization": "Bearer no"}} | {
        r: own.key(r) for r in ("read", "ingest", "admin")
    }
    with own:
        paths = own.call("GET", "/openapi.json")["paths"]
        routes = [
            f"{method.upper()} {path}" for path, methods in paths.items() for method in methods
        ]
        assert len(routes) > 35
        for route in routes:
            method, path = re.sub(r"{\w+}", "1", route).split()
            stated = paths[route.split()[1]][method.lower()].get("x-role")
            readable = method == "GET" or route in READ_POSTS
            wanted = dict.fromkeys([None, "wrong"], None if route in PUBLIC else 401)
            wanted |= {
                "read": None if readable else 403,
                "ingest": None if readable or route in INGEST else 403,
                "admin": None,
            }
            least = next(role for role in ("read", "ingest", "admin") if not wanted[role])
            assert stated == (None if route in PUBLIC else least), route
            statuses = {
                role: own.http.request(method, path, headers=key).status_code
                for role, key in keys.items()
            }
            assert {
                role: s if s in (401, 403) else None for role, s in statuses.items()
            } == wanted, route
    stored = b"".join(path.read_bytes() for path in [own.log, *(tmp_path / "data").iterdir()])
    assert keys["admin"]["Authorization"][-40:].encode() not in stored


def test_keys_take_effect_while_running_and_revoking_the_last_opens_nothing(tmp_path):
    with Service(tmp_path, start_worker=False) as own:
        key = own.key("read")
        assert own.http.get("/v1/models", headers=key).status_code == 200
        assert own.http.get("/v1/models").status_code == 401
        identifier = own.run("keys", "list").stdout.splitlines()[1].split()[0]
        own.run("keys", "revoke", identifier)
        until(lambda: own.http.get("/v1/models", headers=key).status_code == 401)
        assert own.http.get("/v1/models").status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://example.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Host": "rebound.example.test"}, 403),
        ({"Host": "localhost.example.test"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
    ],
)
def test_without_keys_only_local_pages_are_served(service, headers, status):
    assert service.http.get("/v1/models", headers=headers).status_code == status


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"host": "0.0.0.0"}, "needs keys"),
        ({"host": "0.0.0.0", "modbus_port": 5020}, "modbus_host"),
        ({"tls_key": "a"}, "tls_cert"),
    ],
)
def test_an_unsafe_start_is_refused(tmp_path, settings, cause):
    done = Service(tmp_path, **settings).run("serve", check=False)
    assert done.returncode == 1
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_a_first_start_can_make_an_admin_key_and_serve_tls(tmp_path, tls_files):
    certificate, key = tls_files
    with Service(
        tmp_path, create_admin_key=True, tls_cert=certificate, tls_key=key, start_worker=False
    ) as own:
        file = tmp_path / "data" / "admin.key"
        admin = file.read_text().strip()
        client = httpx.Client(
            base_url=own.url.replace("http", "https"),
            verify=ssl.create_default_context(cafile=certificate),
        )
        assert client.get("/v1/models").status_code == 401
        assert (
            client.get("/v1/models", headers={"Authorization": f"Bearer {admin}"}).status_code
            == 200
        )
    assert file.stat().st_mode & 0o077 == 0
    assert str(file) in own.log.read_text()
    assert admin not in own.log.read_text()

"""Settings. Each is also a ``BRINELL_*`` environment variable."""

import ipaddress
import os
import re
import socket
from pathlib import Path
from typing import Any, Literal, Self

import platformdirs
from pydantic import Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from brinell.errors import InvalidInputError
from brinell.schema import explain

SECRETS = ("database_url", "mqtt_url", "notify_urls")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _secrets_in_files() -> dict[str, str]:
    """As containers pass them: ``BRINELL_DATABASE_URL_FILE`` names a file that holds the URL."""
    found = {}
    for name in SECRETS:
        if path := os.environ.get(variable := f"BRINELL_{name.upper()}_FILE"):
            try:
                found[name] = Path(path).read_text("utf-8-sig", "replace").strip()
            except OSError as error:
                raise InvalidInputError(f"cannot read {variable}: {error.strerror}") from None
    return {name: secret for name, secret in found.items() if secret}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BRINELL_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("brinell"))
    database_url: SecretStr | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    create_admin_key: bool = False
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    threads: int | None = Field(default=None, ge=1, le=256)
    queue_size: int = Field(default=64, ge=0)
    max_json_bytes: int = Field(default=64 * 2**20, ge=1)
    max_file_bytes: int = Field(default=256 * 2**20, ge=1, le=256 * 2**20)
    body_timeout_s: float = Field(default=20, gt=0)
    start_worker: bool = True

    opcua_port: int | None = Field(default=None, ge=1, le=65535)
    modbus_port: int | None = Field(default=None, ge=1, le=65535)
    modbus_host: str | None = None
    mqtt_url: SecretStr | None = None
    mqtt_ingest: bool = False
    notify_urls: SecretStr | None = None
    public_url: str | None = None

    trend_days: float = Field(default=731, gt=0, le=36500)
    trend_rows: int = Field(default=20_000, ge=1)
    recent_captures: int = Field(default=3, ge=1, le=1000)
    event_captures: int = Field(default=20, ge=1, le=1000)
    aged_captures: int = Field(default=12, ge=0, le=1000)
    waveform_bytes: int = Field(default=32 * 2**20, ge=1)
    events: int = Field(default=1000, ge=1)

    @model_validator(mode="after")
    def _tls_is_whole(self) -> Self:
        if bool(self.tls_cert) != bool(self.tls_key):
            raise ValueError("TLS needs both tls_cert and tls_key")
        for path in filter(None, (self.tls_cert, self.tls_key)):
            if not path.is_file():
                raise ValueError(f"the TLS file {path} does not exist")
        return self

    @model_validator(mode="after")
    def _modbus_is_meant(self) -> Self:
        if self.modbus_port and not self.modbus_host and not is_loopback(self.host):
            raise ValueError(
                "Modbus has neither login nor encryption, so off loopback it needs its own "
                "address: set modbus_host (--modbus-host)"
            )
        return self

    @model_validator(mode="after")
    def _ingest_has_a_broker(self) -> Self:
        if self.mqtt_ingest and not self.mqtt_url:
            raise ValueError("mqtt_ingest needs a broker: set mqtt_url")
        return self

    @model_validator(mode="after")
    def _public_url_is_a_link(self) -> Self:
        if self.public_url and not re.fullmatch(r"https?://[^\s@?#]+", self.public_url):
            raise ValueError("public_url must be http[s]://host[:port][/path]")
        return self

    @classmethod
    def load(cls, **given: Any) -> Self:
        """What is given wins over a secret's file, and that over the environment."""
        given = {name: value for name, value in given.items() if value is not None}
        given = _secrets_in_files() | given
        try:
            return cls(**given)
        except ValidationError as error:
            raise InvalidInputError(f"settings: {explain(error.errors())}") from None

    @property
    def sqlite_path(self) -> Path:
        return self.data_dir.expanduser().absolute() / "brinell.sqlite"

    @property
    def own_host(self) -> str:
        """Where this machine reaches the service."""
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)

    def url_at(self, host: str, port: int) -> str:
        return f"http{'s' * bool(self.tls_cert)}://{f'[{host}]' if ':' in host else host}:{port}"

    @property
    def console_url(self) -> str:
        """Where people reach the service."""
        host = self.host if self.host == self.own_host else socket.gethostname()
        return (self.public_url or self.url_at(host, self.port)).rstrip("/")

    def max_bytes(self, of_json: bool) -> int:
        return self.max_json_bytes if of_json else self.max_file_bytes

    def cores(self) -> int:
        """The threads to compute on: by default, as many as the container's CPU limit allows."""
        import joblib

        return self.threads or int(joblib.cpu_count())

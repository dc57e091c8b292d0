"""Calling a running service from a command."""

import re
import time
from typing import Any

import httpx

from brinell.errors import InvalidInputError, UnavailableError
from brinell.urls import Address

_TRIES = 30


class Client:
    def __init__(self, url: str, key: str | None) -> None:
        key, address = (key or "").strip(), Address.parse(url, "the URL")
        if not (key.isascii() and key.isprintable()):
            raise InvalidInputError("the key holds characters that no key has; copy it again")
        self.url = address.url.rstrip("/")
        """Safe to show."""
        if not re.fullmatch(r"https?://(\[[\w:.%]+\]|[^:/?#]+)(:\d+)?(/[^?#]*)?", self.url):
            raise InvalidInputError("the URL must be http[s]://host[:port][/path]")
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            auth=(address.user, address.password or "") if address.user else None,
            timeout=120,
        )

    def call(self, method: str, path: str, **content: Any) -> httpx.Response:
        """Every call that the commands make is safe to repeat, so a busy service is waited for."""
        for _ in range(_TRIES):
            try:
                response = self._http.request(method, self.url + path, **content)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise UnavailableError(f"cannot reach {self.url}: {error}") from None
            if response.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                break
            time.sleep(1)
        if not response.is_success:
            is_problem = "problem+json" in response.headers.get("content-type", "")
            detail = response.json()["detail"] if is_problem else response.reason_phrase
            raise InvalidInputError(f"the service answered {response.status_code}: {detail}")
        return response

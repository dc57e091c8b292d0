"""Calling a running service from a command."""

import time
from typing import Any

import httpx

from brinell.errors import InvalidInputError, UnavailableError

_TRIES = 30


class Client:
    def __init__(self, url: str, key: str | None) -> None:
        headers = {"Authorization": f"Bearer {key.strip()}"} if key else {}
        self._url = url.rstrip("/")
        self._http = httpx.Client(headers=headers, timeout=120)

    def call(self, method: str, path: str, **content: Any) -> httpx.Response:
        """Every call that the commands make is safe to repeat, so a busy service is waited for."""
        for _ in range(_TRIES):
            try:
                response = self._http.request(method, self._url + path, **content)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise UnavailableError(f"cannot reach {self._url}: {error}") from None
            if response.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                break
            time.sleep(1)
        if not response.is_success:
            is_problem = "problem+json" in response.headers.get("content-type", "")
            detail = response.json()["detail"] if is_problem else response.reason_phrase
            raise InvalidInputError(f"the service answered {response.status_code}: {detail}")
        return response

"""URLs that may hold a password, which must never reach a message."""

import re
from typing import NamedTuple, Self
from urllib.parse import unquote

from brinell.errors import InvalidInputError


class Address(NamedTuple):
    url: str
    """Without the user and the password."""
    user: str | None
    password: str | None

    @classmethod
    def parse(cls, text: str, setting: str) -> Self:
        """The login ends at the last ``@``, so a password may be typed as it is."""
        scheme = found[0] if (found := re.match(r"[\w+.-]+://", text := text.strip())) else ""
        login, _, place = text.removeprefix(scheme).rpartition("@")
        if re.search(r"[?&]\w+=", login):
            raise InvalidInputError(
                f"{setting} is ambiguous; write ?, & and @ in a password or a parameter as %3F, "
                "%26 and %40"
            )
        user, _, password = login.partition(":")
        return cls(scheme + place, unquote(user) or None, unquote(password) or None)

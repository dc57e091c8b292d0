"""Saving settings only if they are as the sender last saw them."""

import hashlib
from typing import NamedTuple

from brinell.errors import OutdatedError
from brinell.schema import Schema


def tag_of(settings: Schema) -> str:
    return f'"{hashlib.blake2b(settings.model_dump_json().encode(), digest_size=12).hexdigest()}"'


class Condition(NamedTuple):
    """As the headers If-Match and If-None-Match state it."""

    match: str | None = None
    none_match: str | None = None

    def check(self, title: str, stored: Schema | None) -> None:
        def is_among(tags: str) -> bool:
            # A proxy that compresses marks the tag as weak.
            return stored is not None and (tags.strip() == "*" or tag_of(stored) in tags)

        if self.none_match is not None and is_among(self.none_match):
            raise OutdatedError(f"{title} exists already")
        if self.match is not None and not is_among(self.match):
            raise OutdatedError(f"{title} has meanwhile been {'changed' if stored else 'deleted'}")


ALWAYS = Condition()

"""Who is notified, through Apprise."""

import copy
import hashlib
import logging
import re
from collections.abc import Iterator
from typing import Any

import apprise

from brinell.connectors.messages import Message
from brinell.errors import InvalidInputError, UnavailableError
from brinell.settings import Settings

_TYPES = {"alarm": "failure", None: "info"}


class Receiver:
    """One address, so that a message either reached it or did not."""

    def __init__(self, name: str, identity: str, plugin: Any) -> None:
        self.name = f"receiver {name} ({plugin.service_name})"
        self.digest = hashlib.sha256(identity.encode()).hexdigest()
        self.longest_body: int = plugin.body_maxlen
        self._apprise = apprise.Apprise(plugin)

    def send(self, message: Message) -> None:
        kind = _TYPES.get(message.urgency, "warning")
        result = self._apprise.notify(message.body, message.title, kind, body_format="text")
        if not result:
            causes = " ".join(entry.message for entry in result.logs())
            raise UnavailableError(f"the message was not delivered. {causes}"[:300].strip())


def receivers_of(settings: Settings) -> list[Receiver]:
    # Its complaints are collected from each result, and would quote a mistyped URL.
    logging.getLogger("apprise").propagate = False
    text = settings.notify_urls.get_secret_value() if settings.notify_urls else ""
    urls = dict.fromkeys(filter(None, re.split(r",?\s+|,(?=\w+://)", text)))
    return [each for number, url in enumerate(urls, start=1) for each in _receivers(number, url)]


def _receivers(number: int, url: str) -> Iterator[Receiver]:
    # Apprise ends a login at its first @, and would take the rest of a password for the host.
    url = re.sub(r"(?<=://)[^/?]*(?=@)", lambda login: login[0].replace("@", "%40"), url, count=1)
    unbranded: dict[str, Any] = dict.fromkeys(
        ("app_url", "image_url_mask", "image_url_logo", "image_path_mask"), ""
    )
    asset = apprise.AppriseAsset(app_id="Brinell", app_desc="Brinell", **unbranded)
    if (plugin := apprise.Apprise.instantiate(url, asset=asset)) is None:
        raise InvalidInputError(f"URL {number} of notify_urls is not one that Apprise knows")
    for field in ("targets", "channels"):
        if isinstance(targets := vars(plugin).get(field), list) and len(targets) > 1:
            for place, target in enumerate(targets, start=1):
                setattr(single := copy.copy(plugin), field, [target])
                yield Receiver(f"{number}.{place}", f"{url} {place}", single)
            return
    yield Receiver(str(number), url, plugin)

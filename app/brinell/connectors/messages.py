"""Notices in words, as plain text."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, get_args

from brinell.monitoring.notices import Notice, Urgency

_URGENCIES = get_args(Urgency)
_LONGEST_BODY = 20_000


class Message(NamedTuple):
    title: str
    body: str
    urgency: Urgency | None = None


def _inert(text: str) -> str:
    """A chat would take a user's "@everyone" or "<!channel>" for a call."""
    return re.sub(r"((?<!\w)@|<(?=[!#]))", "\\1\N{ZERO WIDTH SPACE}", text)


def _headline(notice: Notice) -> str:
    place = f"{notice.machine}, point {notice.point}" if notice.machine else notice.point
    return _inert(f"{place}: {notice.urgency}: {notice.finding}")


def message_of(notice: Notice, console_url: str) -> Message:
    lines = {
        "Area": notice.area,
        "Machine": notice.machine,
        "Point": notice.point + (f" ({notice.description})" if notice.description else ""),
        "State": notice.urgency,
        "Finding": notice.finding,
        "Advice": notice.advice,
        "Time": f"{notice.at:%Y-%m-%d %H:%M} UTC",
    }
    body = _inert("".join(f"{name}: {text}\n" for name, text in lines.items() if text))
    return Message(_headline(notice), f"{body}{console_url}/#fleet/{notice.point}", notice.urgency)


def bundle_of(notices: Sequence[Notice], console_url: str, longest: int) -> Message:
    """Each point's worst and newest notice, worst first, for as many as the receiver takes."""
    ranked = sorted(
        notices, key=lambda each: (_URGENCIES.index(each.urgency), -each.at.timestamp())
    )
    worst: dict[str, Notice] = {}
    for notice in ranked:
        worst.setdefault(notice.point, notice)
    counts = Counter(notice.urgency for notice in worst.values())
    title = ", ".join(f"{count} {urgency}" for urgency, count in counts.items())
    link = f"{console_url}/#fleet"
    lines: list[str] = []
    room = min(longest, _LONGEST_BODY) - len(link) - 40
    for notice in worst.values():
        line = f"{_headline(notice)}. {notice.advice}"
        if (room := room - len(line) - 1) < 0:
            lines.append(f"And {len(worst) - len(lines)} more.")
            break
        lines.append(line)
    return Message(f"Points need attention: {title}", "\n".join([*lines, link]), next(iter(counts)))

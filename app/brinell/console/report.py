"""Reports as single HTML files that need no network."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2

from brinell.console.assets import ASSETS

_LIBRARIES = ("plotly.js", "dom.js", "plots.js", "diagnosis.js")


def render(title: str, script: str, entries: list[dict[str, Any]]) -> str:
    """A page on which the named script draws the entries."""
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    return jinja2.Template(source, autoescape=True).render(
        title=title,
        entries=entries,
        written=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        style=ASSETS["console.css"].read_text(encoding="utf-8"),
        scripts=[ASSETS[name].read_text(encoding="utf-8") for name in (*_LIBRARIES, script)],
    )

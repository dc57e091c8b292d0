"""A report on diagnosed files, as one HTML file that needs no network."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import jinja2

from brinell.console.assets import ASSETS
from brinell.diagnosis.results import Diagnosis

_INLINED = ("console.css", "plotly.js", "dom.js", "plots.js", "diagnosis.js")


def render_report(results: Sequence[tuple[str, Diagnosis | str]]) -> str:
    """Each result is a file's name with its diagnosis, or with why there is none."""
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    entries = [
        {"file": name, "error": result}
        if isinstance(result, str)
        else {"file": name, "diagnosis": result.model_dump(mode="json")}
        for name, result in results
    ]
    return jinja2.Template(source, autoescape=True).render(
        entries=entries,
        written=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        assets={name: ASSETS[name].read_text(encoding="utf-8") for name in _INLINED},
    )

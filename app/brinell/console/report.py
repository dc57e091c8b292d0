"""Reports as single HTML files that need no network."""

import base64
import posixpath
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from brinell.console.assets import ASSETS
from brinell.console.vocabulary import vocabulary
from brinell.diagnosis.results import Diagnosis
from brinell.schema import Schema

_IMPORT = re.compile(r'(?<=from ")\.[\w./-]+(?=";)')


class Entry(Schema):
    title: str = Field(max_length=4096)
    diagnosis: Diagnosis | None = None
    error: str | None = None
    """Why there is no diagnosis."""


def diagnoses_report(entries: Sequence[Entry]) -> str:
    return _page("Bearing diagnosis", "reports/files.js", entries)


def evaluation_report(results: Sequence[BaseModel]) -> str:
    return _page("Evaluation", "reports/evaluation.js", results)


def _page(title: str, module: str, entries: Sequence[BaseModel]) -> str:
    import jinja2  # A server seldom needs it.

    data: dict[str, Any] = {"entries": [each.model_dump(mode="json") for each in entries]}
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    return jinja2.Template(source, autoescape=True).render(
        title=title,
        data=data | {"vocabulary": vocabulary()},
        written=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        style=ASSETS["console.css"].read_text(encoding="utf-8"),
        plotly=ASSETS["plotly.js"].read_text(encoding="utf-8"),
        imports=_inlined(module, {}),
        module=module,
    )


def _inlined(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module and all that it imports, as the data URLs of an import map."""

    def resolved(match: re.Match[str]) -> str:
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), match[0]))
        _inlined(imported, found)
        return imported

    if name not in found:
        found[name] = ""
        source = _IMPORT.sub(resolved, ASSETS[name].read_text(encoding="utf-8"))
        found[name] = (
            f"data:text/javascript;charset=utf-8;base64,{base64.b64encode(source.encode()).decode()}"
        )
    return found

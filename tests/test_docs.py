"""The examples in the README and the docs, run as a reader would paste them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from brinell.monitoring.tags import TAGS
from brinell.settings import Settings

from modelling.corpus import DATA
from tests.conftest import need_program
from tests.harness import ROOT, Service

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda page: page.name)
def test_shell_examples(page, tmp_path):
    scripts = [s for s in blocks(page, "sh") if DATA.exists() or "BRINELL_RECORDINGS" not in s]
    with Service(tmp_path) as own:
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", "\n".join(scripts).replace(":8000", f":{own.port}")],
            cwd=tmp_path,
            env=own.env | {"PATH": path, "BRINELL_RECORDINGS": str(DATA)},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    assert '"detail"' not in done.stdout
    assert done.stdout.count('{"condition":"fault"') == "".join(scripts).count("/v1/diagnose")


def test_python_examples():
    names = {}
    exec("\n".join(blocks(ROOT / "docs/python.md", "python")), names)
    assert names["both"].shape == (4, 2, 2048)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [title.lower().replace(" ", "-") for title in titles]


def test_every_setting_and_tag_is_documented():
    deployment, scada = ((ROOT / f"docs/{name}.md").read_text() for name in ("deployment", "scada"))
    assert [name for name in Settings.model_fields if f"`{name}`" not in deployment] == []
    offsets = dict(
        re.findall(r"(?m)^\| `(\w+)` \| (?:text|integer|float|time)[^|]*\| (\d*) \|", scada)
    )
    assert offsets == {tag.name: "" if tag.register is None else str(tag.register) for tag in TAGS}


def test_the_node_red_recipe_survives_a_deleted_point():
    (body,) = blocks(ROOT / "docs/scada.md", "js")
    run = f"for (const payload of process.argv.slice(1)) console.log((msg => {{{body}}})({{payload}}).payload)"
    command = [need_program("node"), "-e", run, '{"attention": 1}', '{"attention": 0}', ""]
    assert subprocess.check_output(command, text=True).split() == ["true", "false", "false"]

import shutil
import subprocess
import sys

import brinell

from tests.harness import ROOT, Service


def test_a_built_wheel_serves_the_shipped_models_and_the_console(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("app", "models"):
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    shutil.unpack_archive(next((source / "dist").glob("*.whl")), site, "zip")

    def files(folder):
        return {p.relative_to(folder) for p in folder.rglob("*.*") if p.is_file()}

    assert files(source / "app/brinell") <= files(site / "brinell")
    installed = Service(tmp_path / "run", start_worker=False)
    installed.env["PYTHONPATH"] = str(site)
    with installed:
        for model, rpm in (("cwru", 1797), ("mfs", 1800), ("simulated", 1800)):
            fields = {"sample_rate_hz": 12800, "rpm": rpm, "model": model, "bearing": "ER-12K"}
            answer = installed.post_samples("/v1/diagnose", brinell.simulate("ball"), **fields)
            assert (answer["fingerprint"]["model"], answer["faults"]) == (model, ["ball"])
        assert installed.http.get("/assets/pages/plant.js").is_success
    assert list(site.rglob("*.nbc")), "the service did not run from the wheel"

import os
import shutil
import subprocess
import sys
from pathlib import Path

import brinell

SCRIPT = """
import numpy as np
from brinell.dsp.jit import aligned_zeros, telling_of_compiling
with telling_of_compiling(print):
    print(len(aligned_zeros(3, np.float32)))
"""


def run(cache, *arguments):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, *(arguments or ["-c", SCRIPT])]
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, check=True
    ).stdout


def test_compiling_is_told_of_once(tmp_path):
    assert ["compiling" in run(tmp_path) for _ in range(2)] == [True, False]


def test_a_full_cache_folder_stops_nothing(small_disk):
    (folder := small_disk("8k") / "cache").mkdir()
    (folder / "filler").write_bytes(bytes(8192))
    assert run(folder).endswith("3\n")


def test_an_edit_is_compiled_though_its_code_could_not_be_saved(tmp_path, small_disk):
    """numba's own cache would go on naming the code from before the edit."""
    cache, script = small_disk("256k"), tmp_path / "script.py"
    for value in (1, 2, 2):
        text = f"from brinell.dsp.jit import kernel\nprint(kernel(lambda: {value} * 1.0)())"
        if not script.exists() or script.read_text() != text:
            script.write_text(text)
        assert run(cache, script) == f"{value}.0\n"
        if value == 1:  # Room for an index, and not for the code.
            (cache / "filler").write_bytes(bytes(shutil.disk_usage(cache).free - 4096))


def test_an_edit_of_a_helper_in_another_file_is_compiled(tmp_path):
    shutil.copytree(Path(brinell.__file__).parent / "dsp", package := tmp_path / "brinell/dsp")
    for name in ("__init__.py", "errors.py"):
        shutil.copy(Path(brinell.__file__).with_name(name), package.parent)
    (script := tmp_path / "script.py").write_text(
        "from brinell.dsp.jit import kernel\nfrom brinell.dsp.ranks import rank_of\n"
        "print(kernel(lambda: rank_of((1.0, 2.0), 0))())"
    )
    assert run(tmp_path / "cache", script) == "0\n"
    ranks = package / "ranks.py"
    ranks.write_text(ranks.read_text().replace("rank = 0", "rank = 7"))
    assert run(tmp_path / "cache", script) == "7\n"

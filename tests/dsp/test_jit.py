import os
import shutil
import subprocess
import sys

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

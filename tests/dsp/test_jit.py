import os
import subprocess
import sys

SCRIPT = """
import numpy as np
from brinell.dsp.jit import aligned_zeros, tell_of_compiling
tell_of_compiling(print)
print(len(aligned_zeros(3, np.float32)))
"""


def run(cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, "-c", SCRIPT]
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, check=True
    ).stdout


def test_compiling_is_told_of_once(tmp_path):
    assert ["compiling" in run(tmp_path) for _ in range(2)] == [True, False]


def test_a_full_cache_folder_stops_nothing(small_disk):
    (folder := small_disk("8k") / "cache").mkdir()
    (folder / "filler").write_bytes(bytes(8192))
    assert run(folder).endswith("3\n")

import os
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import brinell
import numpy as np
import pytest
from brinell.detectors.fingerprint.examples import Examples
from brinell.detectors.fingerprint.recipes import RECIPES
from brinell.learning.tuning import Search, tune

from modelling.corpus import recordings
from tests.harness import ROOT

TRAIN = """
import hashlib
from brinell.detectors.fingerprint.model_file import dump_model
from modelling.fingerprints import simulated_recordings, train
print(hashlib.sha256(dump_model(train(simulated_recordings(1)[:12]))).hexdigest())
"""


def test_a_process_that_has_just_compiled_trains_the_same_model(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    fresh, cached = (
        subprocess.check_output([sys.executable, "-c", TRAIN], env=environment, cwd=ROOT)
        for _ in range(2)
    )
    assert fresh == cached


@pytest.mark.parametrize("rpm", [1730, 1750, 1772, 1797])
def test_rounding_does_not_choose_c_and_gamma(data, rpm):
    found = [each for each in recordings("cwru/ten_class.csv") if each.rpm == rpm]
    problem, chosen = Examples.cut(found, 12000).problem(RECIPES["vmd-arcmde"]), set()
    for seed in range(3):
        noise = np.random.default_rng(seed).normal(1, 1e-5, problem.features.shape)
        tuning = tune(replace(problem, features=problem.features * noise), Search())
        chosen.add((tuning.c, tuning.gamma))
    assert len(chosen) == 1


@pytest.mark.parametrize(
    "work",
    [
        lambda x: brinell.WolfSVC(iterations=3).fit(x.reshape(600, -1), np.arange(600) % 3),
        brinell.vmd,
        lambda x: brinell.diagnose(x, sample_rate_hz=12800),
    ],
)
def test_ctrl_c_is_a_keyboard_interrupt(work):
    def for_ever():
        while True:
            work(samples)

    work(samples := np.random.default_rng(0).normal(size=12000))
    for delay in range(20, 80, 10):
        threading.Timer(delay / 1000, os.kill, [os.getpid(), signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            for_ever()

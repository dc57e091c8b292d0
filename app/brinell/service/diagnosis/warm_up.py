"""Loading every kernel and model before a request needs it.

numba compiles on one core. So where kernels are missing from the cache, a second process compiles
half of them into it: ``python -m brinell.service.diagnosis.warm_up``.
"""

import gc
import math
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from brinell.analysis.tracking import find_warp
from brinell.detectors.fingerprint.windows import window_spectra
from brinell.dsp.jit import has_cache, on_compiling
from brinell.mechanics.simulator import Machine, simulate
from brinell.service.diagnosis.requests import DiagnosisRequest, diagnose_samples
from brinell.service.models.registry import LABORATORY, Registry, ShippedRegistry

_REQUEST = DiagnosisRequest(sample_rate_hz=12800, rpm=1800, bearing="ER-12K")
_UNTRACKED_SAMPLES = 4096
"""Too few turns to follow the speed through, and enough to look for a bearing's lines."""


def warm_up(registry: Registry, cores: int = 1) -> None:
    moving = simulate("inner_race", seconds=1, machine=Machine(ramp=0.1))
    if cores > 1 and has_cache():
        with _helped():
            for request in (_REQUEST, _REQUEST.replace(rpm=None)):
                diagnose_samples(moving[:_UNTRACKED_SAMPLES], request, registry)
    request = _REQUEST.replace(model="simulated")
    diagnose_samples(moving, request, registry)
    for precision in ("f4", "f8"):
        diagnose_samples(simulate("inner_race", seconds=0.5).astype(precision), request, registry)
    for name in LABORATORY:
        registry.active(name)


@contextmanager
def _helped() -> Iterator[None]:
    """Start the second process if anything is compiled, and wait for it unless there is a stop."""
    helpers: list[subprocess.Popen[bytes]] = []
    command = [sys.executable, "-P", "-m", __name__]
    try:
        with on_compiling(lambda: helpers.append(subprocess.Popen(command)), math.inf):
            yield
        for helper in helpers:
            helper.wait()
    finally:
        for helper in helpers:
            with helper:
                helper.kill()


def _other_half() -> None:
    """The fingerprint's kernels, and those that follow a moving speed."""
    capture = _REQUEST.capture(simulate("inner_race", seconds=1, machine=Machine(ramp=0.1)))
    model = ShippedRegistry().active("simulated").model
    model.speeds[0].classifier.read(window_spectra(capture, model.sample_rate_hz), calibrated=True)
    if warp := find_warp(capture.spectrum, 30, capture.line_hz):
        warp.apply(capture.samples)


if __name__ == "__main__":
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _other_half()
    os._exit(0)  # Taking the compiler down would keep the server waiting.

"""python -m benchmarks [--write] NAME..."""

import os
import sys
from importlib import import_module

if __name__ == "__main__":
    for library in ("OPENBLAS", "OMP", "MKL", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    from benchmarks import figures

    figures.WRITE = "--write" in sys.argv
    for name in (argument for argument in sys.argv[1:] if argument != "--write"):
        import_module(f"benchmarks.{name}").main()

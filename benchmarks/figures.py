"""Timing fairly, and putting the results where they belong."""

import contextlib
import os
import re
import time

from modelling.cards import table
from modelling.corpus import ROOT

WRITE = False


def publish(page, name, headings, rows):
    """Print a table and, if asked, put it between the page's marks for that name."""
    text = table(headings, rows)
    print(f"\n{name}\n\n{text}", flush=True)
    if WRITE:
        path = ROOT / "docs" / f"{page}.md"
        marked = rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)"
        updated, count = re.subn(marked, lambda m: f"{m[1]}{text}\n{m[2]}", path.read_text())
        assert count == 1, f"{path} has no place for {name}"
        path.write_text(updated)


def plot_path(name):
    folder = ROOT / ("docs/images" if WRITE else "build")
    folder.mkdir(exist_ok=True)
    print(f"\nPlot: {(folder / name).relative_to(ROOT)}")
    return folder / name


def race(*runners, rounds=5):
    """Each runner's best time in seconds. They take turns, so that noise falls on all alike."""
    best = [float("inf")] * len(runners)
    for _ in range(rounds + 1):
        for index, runner in enumerate(runners):
            started = time.perf_counter()
            runner()
            best[index] = min(best[index], time.perf_counter() - started)
    return best


def cores():
    return sorted(os.sched_getaffinity(0))


@contextlib.contextmanager
def on_cores(*chosen):
    allowed = cores()
    os.sched_setaffinity(0, chosen)
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size or unit == "µs":
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    raise AssertionError


def share(hits):
    """As a percentage, with the counts behind it."""
    return f"{sum(hits) / len(hits):.1%} ({sum(hits)}/{len(hits)})" if len(hits) else "-"

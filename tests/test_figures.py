"""Figures that the docs give in passing, computed from their sources."""

from collections import defaultdict

import numpy as np
from brinell.dsp.indicators import hann_power
from brinell.mechanics.catalogue import references

from modelling.corpus import records


def test_makers_differ():
    """As docs/bearings.md says. The entries that name no maker count as one maker's."""
    groups = defaultdict(list)
    for each, entry in references():
        groups[each.kind, each.series, each.bore_mm, each.design].append((each.maker, entry.orders))
    shared = [[orders for _, orders in group] for group in groups.values() if len(dict(group)) > 1]
    strikes = [np.array([orders.strikes() for orders in group]) for group in shared]
    in_orders = sum((each.max(0) > 1.015 * each.min(0)).any() for each in strikes)
    in_elements = sum(len({round(o.bpfo + o.bpfi) for o in group}) > 1 for group in shared)
    assert (len(shared), in_orders, in_elements) == (120, 65, 42)


def test_good_bearings_grow_louder_with_speed(data):
    """As docs/methods.md says. Each set-up and channel is compared with itself."""
    levels = defaultdict(dict)
    for recording, notes in records("mfs/all.csv", other_channels=True):
        if recording.label == "normal":
            capture, set_up = recording.capture, notes["file"].partition("_")[2]
            band = slice(round(2500 / capture.line_hz), round(5000 / capture.line_hz))
            powers = [hann_power(channel)[band].sum() for channel in capture.spectrum]
            levels[set_up][capture.rpm] = 10 * np.log10(powers)
    rises = np.array([each[2400] - each[1200] for each in levels.values()])
    assert rises.shape == (14, 3)
    assert np.percentile(rises, [0, 50, 100]).round(1).tolist() == [6.4, 9.4, 18.5]

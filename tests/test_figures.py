"""Figures that the docs give in passing, computed from their sources."""

from collections import defaultdict

import numpy as np
from brinell.mechanics.catalogue import references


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

import brinell
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

METHODS = ["gwo", "lcpgwo", "lcpgwo-printed"]


def sphere(center):
    return lambda x: float(((x - center) ** 2).sum())


@given(
    st.sampled_from(METHODS),
    st.lists(st.tuples(st.floats(-1e6, 1e6), st.floats(0, 1e3)), min_size=1, max_size=4),
    st.integers(0, 99),
)
def test_no_wolf_leaves_its_bounds_and_the_best_seen_is_returned(method, spans, seed):
    bounds = np.array([(low, low + width) for low, width in spans])
    seen = []

    def f(x):
        assert (bounds[:, 0] <= x).all()
        assert (x <= bounds[:, 1]).all()
        seen.append(np.sin(x).sum())
        return seen[-1]

    best = brinell.minimize(f, bounds, method, agents=5, iterations=8, seed=seed)
    assert len(seen) == 45
    assert best.fun == min(seen) == np.sin(best.x).sum()
    assert (np.diff(best.convergence) <= 0).all()


def test_lcpgwo_does_not_care_where_the_origin_is():
    found = {m: brinell.minimize(sphere(30), [(-100, 100)] * 30, m).fun for m in METHODS}
    assert found["lcpgwo"] * 100 < found["gwo"] < found["lcpgwo-printed"]
    assert brinell.minimize(sphere(0), [(-100, 100)] * 30, "lcpgwo-printed").fun < 1e-40
    assert brinell.minimize(sphere(0), [(-100, 100)] * 30, "gwo").fun < 1e-8


def test_a_seed_fixes_the_result():
    first, again, other = (brinell.minimize(sphere(1), [(-5, 5)] * 3, seed=s).x for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_nan_is_the_worst_value():
    best = brinell.minimize(lambda x: np.nan if x[0] < 0 else x[0] + 1, [(-1, 1)])
    assert best.fun == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    "options", [{"bounds": [(1, 0)]}, {"bounds": [1, 2]}, {"method": "pso"}, {"agents": 2}]
)
def test_refuses_a_bad_argument_by_name(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        brinell.minimize(sphere(0), **({"bounds": [(0, 1)]} | options))

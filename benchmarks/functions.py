"""Paper 1's twelve test functions, in 30 dimensions, each with a least value of 0."""

import numpy as np

N = 30
_I = np.arange(1, N + 1)


def _penalized(x):
    y = 1 + (x + 1) / 4
    inner = ((y[:-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * y[1:]) ** 2)).sum()
    penalty = 100 * (np.maximum(abs(x) - 10, 0) ** 4).sum()
    return np.pi / N * (10 * np.sin(np.pi * y[0]) ** 2 + inner + (y[-1] - 1) ** 2) + penalty


def _ackley(x):
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(x @ x / N)) - np.exp(np.cos(2 * np.pi * x).mean())


# Each with half of its range. F9 is Griewank's function, which the paper prints with a plus.
FUNCTIONS = {
    "F1": (100, lambda x: x @ x),
    "F2": (10, lambda x: abs(x).sum() + abs(x).prod()),
    "F3": (100, lambda x: (x.cumsum() ** 2).sum()),
    "F4": (100, lambda x: abs(x).max()),
    "F5": (30, lambda x: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2).sum()),
    "F6": (10, lambda x: _I @ x**2),
    "F7": (100, lambda x: 1e6 ** ((_I - 1) / (N - 1)) @ x**2),
    "F8": (32, _ackley),
    "F9": (100, lambda x: x @ x / 4000 - np.cos(x / np.sqrt(_I)).prod() + 1),
    "F10": (5.12, lambda x: (x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum()),
    "F11": (10, lambda x: abs(x * np.sin(x) + 0.1 * x).sum()),
    "F12": (50, _penalized),
}


def problem(name, moved):
    """The function and its bounds; if moved, by 0.3 of the half-range along every axis."""
    half, f = FUNCTIONS[name]
    return (lambda x: float(f(x - 0.3 * half * moved))), [(-half, half)] * N

"""Which trained speed serves a speed: the one rule of planning, assembling and diagnosing."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

SPEED_TOLERANCE = 0.03
"""A load moves an induction motor's speed by as much."""
_ALIKE = 0.01
"""Closer speeds are never worth two classifiers."""
Group = list[int]


def serving(trained: Iterable[float], rpm: float) -> float | None:
    """The nearest, if it is close enough."""
    nearest = min(trained, key=lambda each: abs(each - rpm), default=None)
    is_close = nearest and abs(nearest - rpm) <= SPEED_TOLERANCE * nearest * (1 + 1e-9)
    return nearest if is_close else None


def grouped(rpms: Sequence[float], classes: Callable[[Group], set[str]]) -> dict[float, Group]:
    """Recordings, as their positions, by the speed that is to serve them.

    Neighbours that one speed can serve stay apart only if each has enough of all their ``classes``.
    """
    groups: list[Group] = []
    for index in sorted(range(len(rpms)), key=rpms.__getitem__):
        if groups and rpms[index] <= rpms[groups[-1][0]] * (1 + _ALIKE):
            groups[-1].append(index)
        else:
            groups.append([index])

    def center(group: Group) -> float | None:
        ends = rpms[group[0]], rpms[group[-1]]
        choices = statistics.median(rpms[index] for index in group), statistics.mean(ends)
        return next((each for each in choices if all(serving([each], end) for end in ends)), None)

    def gap(pair: tuple[Group, Group]) -> float:
        return rpms[pair[1][0]] / rpms[pair[0][-1]] - 1

    def belong_together(low: Group, high: Group) -> bool:
        if center(low + high) is None:
            return False
        is_whole = classes(low) == classes(high) == classes(low + high) and len(classes(low)) > 1
        return gap((low, high)) <= _ALIKE or not is_whole

    while pair := next((p for p in sorted(pairwise(groups), key=gap) if belong_together(*p)), None):
        pair[0].extend(pair[1])
        groups.remove(pair[1])
    return {center(group) or 0: sorted(group) for group in groups}

"""Choosing the recipe and K from the training data alone."""

from typing import NamedTuple

import numpy as np

from brinell.detectors.fingerprint.examples import Examples
from brinell.detectors.fingerprint.plan import TrainingOptions
from brinell.detectors.fingerprint.recipes import AUTO, AUTO_CANDIDATES, RECIPES, Recipe
from brinell.dsp.arrays import Array
from brinell.learning.tuning import Progress, Search, Tuning, share_of, thinned, tune

_AUTO_MODES = (3, 4, 5, 6)
_MOST_TRIED = len(AUTO_CANDIDATES) + len(_AUTO_MODES) - 1
_WATCHED_MODES = range(2, 9)
_WATCHED_WINDOWS = 100


class Choice(NamedTuple):
    recipe: Recipe
    centers: dict[int, Array]
    """Where K was chosen by watching: the median centres for each K, in cycles a sample."""
    candidates: dict[str, float]
    """For ``auto``: each candidate's cross-validated accuracy."""


def choose(
    examples: Examples, options: TrainingOptions, progress: Progress = lambda _: None
) -> Choice:
    """Also computes the chosen recipe's features. ``progress`` may raise to stop it."""
    recipe = options.base_recipe()
    centers: dict[int, Array] = {}
    if options.modes == "auto" and recipe.has_modes:
        modes, centers = watch_centers(examples, recipe)
        recipe = recipe.replace(modes=modes)
    if recipe.name != AUTO:
        examples.features(recipe, progress)
        return Choice(recipe, centers, {})

    tried: dict[Recipe, Tuning] = {}

    def best_of(names: tuple[str, ...], counts: tuple[int, ...]) -> Recipe:
        for name in names:
            for count in counts:
                changes = {"modes": count, "optimizer": recipe.optimizer}
                if (candidate := RECIPES[name].replace(**changes)) not in tried:
                    own = share_of(
                        progress, len(tried) / _MOST_TRIED, (len(tried) + 1) / _MOST_TRIED
                    )
                    examples.features(candidate, share_of(own, 0, 0.3))
                    brief = Search(recipe.optimizer, agents=10, iterations=15, seed=options.seed)
                    tried[candidate] = tune(
                        examples.problem(candidate), brief, share_of(own, 0.3, 1)
                    )
        return min(tried, key=lambda candidate: tried[candidate].cost)

    best = best_of(AUTO_CANDIDATES, (recipe.modes,))
    if options.modes is None and best.has_modes:
        best = best_of((best.name,), _AUTO_MODES)
    scores = {f"{each.name}, K = {each.modes}": t.convergence[-1] for each, t in tried.items()}
    return Choice(best, centers, scores)


def watch_centers(examples: Examples, recipe: Recipe) -> tuple[int, dict[int, Array]]:
    """Raise K until two modes share a band, which is the sign of splitting too far.

    Two centres are too close when each lies where the other's filter still passes half.
    """
    spectra = examples.spectra[thinned(examples.labels, _WATCHED_WINDOWS)]
    chosen, centers, crowded = _WATCHED_MODES[0], {}, False
    for count in _WATCHED_MODES:
        trial = recipe.replace(modes=count, joint=True)
        found = trial.decompose(spectra).centers[:, :: spectra.shape[1]]
        centers[count] = np.median(found, axis=0)
        crowded |= np.median(np.diff(found).min(axis=1)) < recipe.alpha**-0.5
        chosen = chosen if crowded else count
    return chosen, centers

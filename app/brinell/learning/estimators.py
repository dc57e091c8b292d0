"""The wolf-tuned SVM as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from brinell.dsp.arrays import Array, check_count
from brinell.dsp.jit import interruptible
from brinell.errors import InvalidInputError
from brinell.learning.tuning import Optimizer, Problem, Search, fit_calibrated, stretches, tune

MAX_SAMPLES = 20_000


class WolfSVC(ClassifierMixin, BaseEstimator):
    """An RBF support vector classifier whose C and gamma are tuned by grey wolves.

    It scales its own input, inside each fold, and its probabilities are calibrated.

    Parameters
    ----------
    optimizer : str
        ``lcpgwo``, ``gwo``, ``lcpgwo-printed``, or ``none`` for C = 1 and gamma = 1 / features.
    agents, iterations : int
        The size of the search over log2 C and log2 gamma, each from -10 to 10.
    cv : int
        The number of folds. Each is a contiguous stretch of every class, so keep the windows of a
        recording in their order of time.
    whiten : bool
        Whether to whiten by the covariance within classes, or only to standardise.
    random_state : int
        Seeds the search.

    Attributes
    ----------
    C_, gamma_ : float
        The tuned parameters; gamma applies to the scaled features.
    convergence_ : ndarray
        The best cross-validated accuracy after each iteration.
    """

    def __init__(
        self,
        optimizer: Optimizer = "lcpgwo",
        agents: int = 20,
        iterations: int = 100,
        cv: int = 5,
        whiten: bool = True,
        random_state: Any = None,
    ) -> None:
        self.optimizer = optimizer
        self.agents = agents
        self.iterations = iterations
        self.cv = cv
        self.whiten = whiten
        self.random_state = random_state

    @interruptible
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, targets = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        check_classification_targets(targets)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        if len(self.classes_) < 2:
            raise InvalidInputError("y has only one class, and a classifier needs two")
        if len(labels) > MAX_SAMPLES:
            raise InvalidInputError(f"X may have {MAX_SAMPLES} samples, not {len(labels)}")
        folds = stretches(labels, check_count(self.cv, name="cv", least=2))
        if len(set(folds)) < 2:
            raise InvalidInputError("cross-validation needs two samples of a class")
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        search = Search(self.optimizer, self.agents, self.iterations, seed)
        problem = Problem(features, labels, folds, labels if self.whiten else None)
        tuning = tune(problem, search)
        self.C_, self.gamma_, self.convergence_ = tuning.c, tuning.gamma, tuning.convergence
        self.svm_ = fit_calibrated(problem, tuning)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        margins = self._margins(X)
        return margins[:, 1] if len(self.classes_) == 2 else margins

    def predict(self, X: ArrayLike) -> Array:
        best = self._margins(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: ArrayLike) -> Array:
        features = self._checked(X)
        return self.svm_.probabilities(features)

    def _margins(self, X: ArrayLike) -> Array:
        features = self._checked(X)
        return self.svm_.margins(features)

    def _checked(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, dtype=float, reset=False)

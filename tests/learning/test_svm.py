import brinell
import numpy as np
import pytest
from brinell.learning.scaling import standardizer
from brinell.learning.svm import fit_svm
from brinell.learning.tuning import CrossValidation, Problem, stretches
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator


def blobs(seed, classes=3, each=30, apart=1.0):
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(classes), each)
    return random.normal(size=(len(labels), 6)) + apart * random.normal(size=(classes, 6))[
        labels
    ], labels


@given(st.integers(0, 999), st.integers(2, 4), st.integers(-6, 8), st.integers(-7, 1))
def test_margins_agree_with_libsvm(seed, classes, log2_c, log2_gamma):
    features, labels = blobs(seed, classes)
    scaler, c, gamma = standardizer(features), 2.0**log2_c, 2.0**log2_gamma
    oracle = SVC(C=c, gamma=gamma, decision_function_shape="ovo", tol=1e-6)
    duels = oracle.fit(scaler(features), labels).decision_function(scaler(features))
    wanted = np.full((len(labels), classes, classes), np.inf)
    upper = np.triu_indices(classes, 1)
    wanted[:, *upper] = duels if classes > 2 else -duels[:, None]
    wanted[:, *upper[::-1]] = -wanted[:, *upper]
    found = fit_svm(features, labels, scaler, c, gamma, 1).margins(features)
    assert found == pytest.approx(wanted.min(axis=2), abs=0.02)


def test_dropping_a_candidate_early_never_changes_a_leader():
    features, labels = blobs(1)
    problem = Problem(features, labels, stretches(labels, 5), None)
    for point in np.random.default_rng(0).uniform(-10, 10, (20, 2)):
        full = CrossValidation(problem).cost(point, np.inf)
        assert CrossValidation(problem).cost(point, 12) == (full if full < 12 else np.inf)


def test_probabilities_are_calibrated_and_keep_the_labels():
    features, labels = blobs(2, each=500, apart=0.6)
    model = brinell.WolfSVC(random_state=0, iterations=10).fit(features[::2], labels[::2])
    probabilities, predicted = model.predict_proba(features[1::2]), model.predict(features[1::2])
    assert (probabilities.argmax(axis=1) == predicted).all()
    assert probabilities.max(axis=1).mean() == pytest.approx(
        (predicted == labels[1::2]).mean(), abs=0.05
    )


def test_a_fit_on_pure_noise_ends():
    features, labels = blobs(3, apart=0)
    model = brinell.WolfSVC(random_state=0).fit(features * [1, 1e9, 1e-9, 1, 0, 1], labels)
    assert len(model.convergence_) == 100
    assert 2**-10 <= min(model.C_, model.gamma_) <= max(model.C_, model.gamma_) <= 2**10


def test_wolf_svc_keeps_the_estimator_contract():
    results = check_estimator(brinell.WolfSVC(agents=5, iterations=4), on_fail=None, on_skip=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


def test_the_method_works_as_a_pipeline():
    names = ["normal", "outer_race", "inner_race"]
    windows = np.vstack([brinell.simulate(n, seconds=3.2).reshape(20, 2048) for n in names])
    pipeline = make_pipeline(brinell.VmdArcmde(n_jobs=2), brinell.WolfSVC(random_state=0))
    assert cross_val_score(pipeline, windows, np.repeat(names, 20), cv=2).mean() > 0.9


def test_the_transformer_is_arcmde_of_each_mode():
    windows = np.random.default_rng(0).normal(size=(41, 2048))
    features = brinell.VmdArcmde(n_jobs=2).fit_transform(windows)
    wanted = np.hstack([brinell.arcmde(mode) for mode in brinell.vmd(windows[37]).modes])
    assert features.shape == (41, 80)
    assert features[37] == pytest.approx(wanted)

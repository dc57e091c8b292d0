"""Training one speed's classifier, and reporting on it honestly."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from brinell.detectors.fingerprint.choice import Choice, choose
from brinell.detectors.fingerprint.examples import Examples
from brinell.detectors.fingerprint.familiarity import band_levels, fit_familiarity
from brinell.detectors.fingerprint.model import Classifier, Model, NamedVersion, SpeedModel
from brinell.detectors.fingerprint.plan import Plan
from brinell.detectors.fingerprint.recipes import AUTO, Recipe
from brinell.detectors.fingerprint.report import Comparison, Scores, SpeedReport, UnseenBearings
from brinell.dsp.arrays import Array
from brinell.errors import ConflictError
from brinell.findings.labels import label_key
from brinell.learning.tuning import Progress, Search, Tuning, fit_calibrated, share_of, tune
from brinell.recordings.capture import Recording


def fit_classifier(
    examples: Examples,
    recipe: Recipe,
    seed: int,
    *,
    tuning: Tuning | None = None,
    progress: Progress = lambda _: None,
) -> tuple[Classifier, Tuning]:
    """Tune, unless that is done already, and then fit on all the examples."""
    problem = examples.problem(recipe)
    tuning = tuning or tune(problem, Search(recipe.optimizer, seed=seed), progress)
    classifier = Classifier(
        recipe=recipe,
        labels=tuple(np.unique(examples.labels).tolist()),
        calibrated=examples.calibrated,
        svm=fit_calibrated(problem, tuning),
        familiarity=fit_familiarity(
            band_levels(examples.spectra), problem.labels, examples.sequences, problem.folds
        ),
    )
    return classifier, tuning


def predict(classifier: Classifier, examples: Examples) -> tuple[Array, Array]:
    """Each window's label, and whether it is familiar."""
    features = examples.features(classifier.recipe)
    reading = classifier.read(examples.spectra, calibrated=examples.calibrated, features=features)
    return np.array(classifier.labels)[reading.labels], reading.familiar


def keys_of(labels: Array) -> Array:
    """To compare labels that two data sets may spell differently."""
    return np.array([label_key(label) for label in labels])


def train_speed(
    recordings: Iterable[Recording],
    rpm: float,
    plan: Plan,
    *,
    active: NamedVersion | None = None,
    progress: Progress = lambda _: None,
) -> SpeedModel:
    """Tune and score a trial on parts of the recordings, then refit its C and gamma on them all."""
    options = plan.options
    examples = Examples.cut(recordings, plan.sample_rate_hz, plan.spellings)
    late, rounds = examples.last_third(), list(examples.bearing_rounds())

    choosing = 0.7 if options.recipe == AUTO else 0.2

    def trial_on(known: Examples, number: int) -> tuple[Choice, Classifier, Tuning]:
        stage = share_of(progress, *(0.95 * (number + end) / (1 + len(rounds)) for end in (0, 1)))
        choice = choose(known, options, share_of(stage, 0, choosing))
        tuned = share_of(stage, choosing, 1)
        return choice, *fit_classifier(known, choice.recipe, options.seed, progress=tuned)

    (recipe, centers, candidates), trial, tuning = trial_on(examples[~late], 0)
    scored = examples[late]
    predicted, familiar = predict(trial, scored)
    unseen = [
        (examples.labels[held], *predict(trial_on(examples[~held], number)[1], examples[held]))
        for number, held in enumerate(rounds, start=1)
    ]

    report = SpeedReport(
        rpm=rpm,
        retrained=True,
        recipe=recipe.name,
        modes=recipe.modes,
        optimizer=recipe.optimizer,
        seed=options.seed,
        c=tuning.c,
        gamma=tuning.gamma,
        convergence=tuning.convergence.round(5).tolist(),
        labels=list(trial.labels),
        confusion_matrix=[
            [int((predicted[scored.labels == truth] == label).sum()) for label in trial.labels]
            for truth in trial.labels
        ],
        held_out=Scores.of(scored.labels, predicted, familiar),
        unseen_bearings=_unseen_bearings(unseen, trial.labels),
        center_frequencies={
            k: (hz * plan.sample_rate_hz).round().tolist() for k, hz in centers.items()
        },
        candidates=candidates,
        comparison=_compare(trial, active, scored, rpm, plan) if active else None,
    )
    classifier, _ = fit_classifier(examples, recipe, options.seed, tuning=tuning)
    progress(1.0)
    return SpeedModel(
        rpm=rpm,
        classifier=classifier,
        healthy_labels=tuple(filter(options.is_healthy, classifier.labels)),
        trained_on=tuple(np.unique(examples.digests).tolist()),
        report=report,
        bearing=plan.bearing,
    )


def assemble(plan: Plan, speeds: Iterable[SpeedModel], base: NamedVersion | None = None) -> Model:
    """Put trained speeds together; a retune of one speed keeps the others of ``base``."""
    speeds = list(speeds)
    if base and plan.options.rpm is not None:
        model = base.model
        if (model.sample_rate_hz, model.channels) != (plan.sample_rate_hz, plan.channels):
            raise ConflictError("a version with another rate or channel count became active")
        if replaced := model.nearest(speeds[0].rpm):
            speeds = [_in_place_of(speeds[0], replaced, base.version)]
        speeds += [_carried(kept, base.version) for kept in model.speeds if kept is not replaced]
    speeds.sort(key=lambda speed: speed.rpm)
    return Model(plan.sample_rate_hz, plan.channels, tuple(speeds))


def _in_place_of(new: SpeedModel, old: SpeedModel, version: int) -> SpeedModel:
    """It keeps the old one's bearing, unless that was a laboratory's."""
    notes = [f"It replaces {old.rpm:g} rpm of version {version}."]
    known = set(map(label_key, new.classifier.labels))
    if lost := [label for label in old.classifier.labels if label_key(label) not in known]:
        notes.append(f"It no longer knows {', '.join(lost)}, which these recordings lack.")
    bearing = new.bearing or (None if old.rig else old.bearing)
    return replace(new, bearing=bearing, report=new.report.replace(notes=notes))


def _carried(speed: SpeedModel, version: int) -> SpeedModel:
    source = speed.report.carried_from or version
    report = speed.report.replace(retrained=False, carried_from=source, comparison=None, notes=[])
    return replace(speed, report=report)


def _unseen_bearings(
    rounds: list[tuple[Array, Array, Array]], labels: tuple[str, ...]
) -> UnseenBearings:
    if not rounds:
        return UnseenBearings(
            note="Not measured: no label has recordings from two bearings with a bearing_id. The "
            "held-out scores show only that the model recognises the bearings that it was trained "
            "on, and say nothing about any other bearing."
        )
    truth, predicted, familiar = map(np.concatenate, zip(*rounds, strict=True))
    note = "Whole bearings were left out of tuning and training in turn, and then scored."
    if untested := sorted(set(labels) - set(truth)):
        note += f" No bearing could be left out for: {', '.join(untested)}."
    return UnseenBearings(note=note, scores=Scores.of(truth, predicted, familiar))


def _compare(
    trial: Classifier, active: NamedVersion, scored: Examples, rpm: float, plan: Plan
) -> Comparison:
    model, version, title = active.model, active.version, f"version {active.version}"
    speed = model.nearest(rpm)
    if not speed or (model.sample_rate_hz, model.channels) != (plan.sample_rate_hz, plan.channels):
        note = f"Not compared: {title} has another speed, rate or channel count."
        return Comparison(version=version, note=note)
    fresh = np.asarray(~np.isin(scored.digests, speed.trained_on).any(axis=1))
    if not fresh.any():
        note = f"Not compared: {title} was trained on all of these recordings."
        return Comparison(version=version, note=note)
    scored = scored[fresh]

    def score(classifier: Classifier) -> Scores:
        predicted, familiar = predict(classifier, scored)
        return Scores.of(keys_of(scored.labels), keys_of(predicted), familiar)

    return Comparison(
        version=version,
        note=f"Beside {title}, then active, on the last third of the recordings that it was not "
        "trained on. The trial, which had not seen those either, stands in for the new version.",
        new=score(trial),
        active=score(speed.classifier),
    )

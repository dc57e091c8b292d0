"""Comparing recipes and optimisers on a manifest."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from brinell.cli.options import (
    Json,
    Manifest,
    check_folder,
    end_at_once_on_ctrl_c,
    err,
    out,
    print_table,
    with_progress,
)
from brinell.cli.train import read_recordings
from brinell.errors import InvalidInputError

if TYPE_CHECKING:
    from brinell.detectors.fingerprint.evaluation import Result

Many = list[str] | None


def _split(values: Many) -> list[str]:
    return [part.strip().lower() for value in values or [] for part in value.split(",")]


def evaluate(
    manifest: Manifest,
    recipe: Annotated[Many, Option(help="May be repeated. Default vmd-arcmde.")] = None,
    optimizer: Annotated[Many, Option(help="May be repeated. Default the recipe's own.")] = None,
    protocol: Annotated[
        Many, Option(help="random, time, speed, bearing or noise; may be repeated. Default all.")
    ] = None,
    runs: Annotated[int, Option(min=1, max=100, help="Each has its own seed.")] = 3,
    modes: Annotated[str | None, Option(help="K, or 'auto' to watch the centres.")] = None,
    rpm: Annotated[float | None, Option(help="Only this speed.")] = None,
    snr_db: Annotated[float, Option(min=-60, max=120, help="For the noise protocol.")] = 6,
    seed: int = 0,
    as_json: Json = False,
    plot: Annotated[Path | None, Option(help="Write the plots to this HTML file.")] = None,
) -> None:
    """Score recipes and optimisers on your own data. Nothing is stored."""
    from brinell.detectors.fingerprint import evaluation
    from brinell.detectors.fingerprint.plan import TrainingOptions
    from brinell.detectors.fingerprint.recipes import DEFAULT_RECIPE
    from brinell.settings import Settings

    check_folder(plot)
    protocols = _split(protocol) or list(evaluation.PROTOCOLS)
    if set(protocols) - set(evaluation.PROTOCOLS):
        raise InvalidInputError(f"protocol: must be one of {', '.join(evaluation.PROTOCOLS)}")
    optimizers: list[str | None] = [*_split(optimizer)] or [None]
    common: dict[str, object] = {"modes": modes, "rpm": rpm, "seed": seed, "healthy_labels": []}
    methods = [
        TrainingOptions.parse(common | {"recipe": name, "optimizer": tuner})
        for name, tuner in product(_split(recipe) or [DEFAULT_RECIPE], optimizers)
    ]
    end_at_once_on_ctrl_c()
    data = {
        many: evaluation.by_speed(read_recordings(manifest, other_channels=many), methods[0])
        for many in {method.base_recipe().multichannel for method in methods}
    }
    results, skipped = [], set()
    with ThreadPoolExecutor(Settings.load().cores()) as pool:
        for name, method in with_progress(list(product(protocols, methods)), "Evaluating"):
            speeds = data[method.base_recipe().multichannel]
            if result := evaluation.evaluate(
                speeds, name, method, runs=runs, snr_db=snr_db, mapper=pool.map
            ):
                results.append(result)
            else:
                skipped.add(name)
    for name in sorted(skipped):
        err.print(f"Skipped the protocol {name}: it needs {evaluation.PROTOCOLS[name].needs}.")
    entries = [result.model_dump(mode="json") for result in results]
    print(json.dumps(entries)) if as_json else _print_table(results)
    if plot:
        from brinell.console.report import evaluation_report

        plot.write_text(evaluation_report(results), encoding="utf-8")
        err.print(f"Wrote {plot}.")


def _print_table(results: list[Result]) -> None:
    print_table(
        ["Protocol", "Recipe", "Optimizer", "ACC", "ARI", "F", "NMI", "Familiar", "Wrong"],
        [
            (
                result.protocol + "*" * bool(result.leak),
                result.recipe,
                result.optimizer,
                *(f"{each.mean:.3f} ±{each.std:.3f}" for each in result.metrics.values()),
            )
            for result in results
        ],
    )
    out.print("\nMean and deviation over runs. Wrong: kept as familiar, with a wrong label.")
    for name, leak in {result.protocol: result.leak for result in results if result.leak}.items():
        out.print(f"* {name} leaks: {leak}.")

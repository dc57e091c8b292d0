"""Writing a simulated capture, or feeding a simulated plant into a running service."""

import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from brinell.cli.options import Key, print_table, with_progress
from brinell.errors import ConflictError, InvalidInputError

if TYPE_CHECKING:
    from brinell.dsp.arrays import Array

_PLANT = ("pump", "fan", "compressor", "conveyor", "mixer")
_EVERY = timedelta(minutes=30)
_ROUNDS, _DAMAGE_FROM = 110, 65


def simulate(
    output: Annotated[
        Path | None, Argument(help="A .csv, .npz, .wav or .json file. By default, JSON is printed.")
    ] = None,
    condition: Annotated[
        str, Option(help="normal, outer_race, inner_race, ball or combination.")
    ] = "inner_race",
    rpm: float = 1800,
    bearing: str = "ER-12K",
    sample_rate: Annotated[float, Option(help="In Hz.")] = 12800,
    seconds: float = 1,
    severity: Annotated[float, Option(help="The strikes' RMS over the noise's.")] = 2,
    seed: Annotated[int, Option(min=0)] = 0,
    url: Annotated[
        str | None, Option(help="Feed a plant with one degrading bearing into this service.")
    ] = None,
    key: Key = None,
) -> None:
    """Simulate a capture, or with --url two days of a small plant."""
    from brinell.mechanics import simulator

    def capture(condition: str, severity: float, seed: int) -> Array:
        return simulator.simulate(
            condition, seconds=seconds, severity=severity, seed=seed, **fields
        )

    fields: dict[str, Any] = {"sample_rate_hz": sample_rate, "rpm": rpm, "bearing": bearing}
    if url is None:
        _write(output, capture(condition, severity, seed), fields)
        return

    from brinell.cli.client import Client

    client, points = Client(url, key), [f"simulated-{name}" for name in _PLANT]
    if {point["id"] for point in client.call("GET", "/v1/points").json()} & set(points):
        raise ConflictError("the service has a simulated plant already; delete its points first")
    for point in points:
        about = {"description": "Simulated data", "power_kw": 55, "mounting": "flexible"}
        client.call("PUT", f"/v1/points/{point}", json=fields | about)
    start = datetime.now(UTC) - (_ROUNDS - 1) * _EVERY
    for turn in with_progress(range(_ROUNDS), "Feeding"):
        for number, point in enumerate(points):
            damaged = number == 0 and turn >= _DAMAGE_FROM
            growth = 0.1 * severity * 1.08 ** (turn - _DAMAGE_FROM)
            own_seed = (seed * _ROUNDS + turn) * len(points) + number
            client.call(
                "POST",
                f"/v1/points/{point}/captures",
                params={"measured_at": (start + turn * _EVERY).isoformat()},
                headers={"Content-Type": "application/octet-stream"},
                content=capture(condition if damaged else "normal", growth, own_seed).tobytes(),
            )
    fleet = [tags for tags in client.call("GET", "/v1/points").json() if tags["id"] in points]
    print_table(["Point", "State", "Reason"], [(t["id"], t["state"], t["reason"]) for t in fleet])


def _write(path: Path | None, samples: Array, fields: dict[str, Any]) -> None:
    import numpy as np

    rate, suffix = fields["sample_rate_hz"], path.suffix.lower() if path else ".json"
    if path and suffix == ".csv":
        header = f"# Simulated data\n# Sample rate: {rate:.12g} Hz\nacceleration (g)"
        np.savetxt(path, samples, "%.6f", header=header, comments="")
    elif path and suffix == ".npz":
        np.savez(path, simulated=samples, sample_rate_hz=rate, unit="g")
    elif path and suffix == ".wav" and rate.is_integer():
        import soundfile

        with (
            path.open("wb") as raw,
            soundfile.SoundFile(raw, "w", int(rate), 1, "FLOAT", format="WAV") as file,
        ):
            file.comment = "Simulated data; unit: g"
            file.write(samples)
    elif suffix == ".json":
        text = json.dumps(fields | {"samples": samples.astype(float).round(6).tolist()}) + "\n"
        path.write_text(text) if path else sys.stdout.write(text)
    else:
        raise InvalidInputError("the output must be .csv, .npz, .json or, at a whole rate, .wav")

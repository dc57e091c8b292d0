"""A measuring point that learns quickly, and captures for it by the hour."""

from datetime import UTC, datetime, timedelta

import brinell
import numpy as np

START = datetime(2024, 1, 1, tzinfo=UTC)
POINT = {
    "sample_rate_hz": 12800,
    "rpm": 1800,
    "unit": "g",
    "bearing": "ER-12K",
    "baseline_captures": 5,
    "baseline_hours": 1,
}
SILENCE = np.random.default_rng(0).normal(0, 0.02, 12800)


def post_at(service, point, hour, samples):
    at = (START + timedelta(hours=hour)).isoformat()
    return service.post_samples(f"/v1/points/{point}/captures", samples, measured_at=at)


def post(service, point, hour, condition="normal", severity=2):
    samples = brinell.simulate(condition, seconds=1, severity=severity, seed=abs(hour))
    return post_at(service, point, hour, samples)


def bring_to_alarm(service, point):
    service.call("PUT", f"/v1/points/{point}", json=POINT)
    for hour in range(5):
        post(service, point, hour)
    return [post(service, point, hour, "outer_race", 8) for hour in range(5, 9)][-1]["point"]

"""What the service counts, for Prometheus."""

from collections.abc import Sequence
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from brinell.diagnosis.results import Diagnosis
from brinell.service.periodic import PeriodicTask
from brinell.service.pool import Pool

_BUCKETS = (0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10)


class Metrics:
    def __init__(self, pool: Pool, follower: PeriodicTask) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Histogram(
            "brinell_request_duration_seconds",
            "Time to answer a request",
            ["method", "route", "status"],
            buckets=_BUCKETS,
            registry=registry,
        )
        diagnoses = Counter(
            "brinell_diagnoses", "Captures diagnosed", ["condition"], registry=registry
        )
        self._diagnoses = cache(diagnoses.labels)
        pending = Gauge("brinell_pool_pending", "Requests running or queued", registry=registry)
        pending.set_function(lambda: pool.pending)
        up = Gauge("brinell_database_up", "1 while the database answers", registry=registry)
        up.set_function(lambda: follower.failure is None)

    def count(self, diagnosis: Diagnosis) -> None:
        self._diagnoses(diagnosis.condition).inc()

    def watch_receivers(self, tasks: Sequence[PeriodicTask]) -> None:
        meaning = "Receivers whose notifications are not getting through"
        failing = Gauge("brinell_receivers_failing", meaning, registry=self.registry)
        failing.set_function(lambda: sum(task.failure is not None for task in tasks))

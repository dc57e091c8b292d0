"""Diagnosis without a server."""

import os
import time
from typing import Any

from numpy.typing import ArrayLike

from brinell.diagnosis.results import Diagnosis
from brinell.service.diagnosis.requests import DiagnosisRequest, diagnose_samples
from brinell.service.models.registry import Registry, ShippedRegistry, StoredRegistry
from brinell.settings import Settings


def local_registry(settings: Settings) -> Registry:
    """The user's own models, if there is a database; none is created or migrated to be read."""
    if settings.database_url is None and not settings.sqlite_path.exists():
        return ShippedRegistry()
    from brinell.store.database import Database, url_of

    database = Database(url_of(settings))
    if database.path is None or database.path.exists():
        if database.revision():
            return StoredRegistry(database)
        database.close()
    return ShippedRegistry()


def diagnose(
    samples: ArrayLike,
    *,
    sample_rate_hz: float,
    rpm: float | None = None,
    rpm_min: float | None = None,
    rpm_max: float | None = None,
    unit: str = "g",
    scale: float = 1.0,
    model: str | None = None,
    bearing: Any = None,
    power_kw: float | None = None,
    mounting: str | None = None,
    velocity_warning_mm_s: float | None = None,
    velocity_alarm_mm_s: float | None = None,
    channel_names: list[str] | None = None,
    details: bool = False,
) -> Diagnosis:
    """Diagnose one capture, as ``POST /v1/diagnose`` does.

    Parameters
    ----------
    samples : array_like, shape (N,) or (channels, N)
        Acceleration: a 2048-point window or any longer capture.
    sample_rate_hz : float
        The sample rate.
    rpm : float
        The shaft speed, which is checked against the signal.
    rpm_min, rpm_max : float
        The range to search where there is no ``rpm``; by default, that of ordinary motors.
    unit : str
        ``g``, ``mg``, ``m/s2`` or ``unknown``.
    scale : float
        Multiplies the samples first, for counts or volts.
    model : str
        A shipped model, or one in the database that the ``BRINELL_*`` settings point to.
    bearing : str, dict or list
        A designation, a geometry or orders; or several, near one sensor.
    power_kw : float
    mounting : str
        The machine's power, and ``rigid`` or ``flexible``, which select the velocity zones.
    velocity_warning_mm_s, velocity_alarm_mm_s : float
        Its own limits, in place of the zones.
    channel_names : list of str
        What the answer calls the channels.
    details : bool
        Whether to add the spectra and the modes.

    Returns
    -------
    Diagnosis
        With the attributes of the HTTP answer; ``model_dump()`` gives a dictionary.
    """
    request = DiagnosisRequest.parse(
        {
            "sample_rate_hz": sample_rate_hz,
            "rpm": rpm,
            "rpm_min": rpm_min,
            "rpm_max": rpm_max,
            "unit": unit,
            "scale": scale,
            "model": model,
            "bearing": bearing,
            "power_kw": power_kw,
            "mounting": mounting,
            "velocity_warning_mm_s": velocity_warning_mm_s,
            "velocity_alarm_mm_s": velocity_alarm_mm_s,
            "channel_names": channel_names,
            "details": details,
        }
    )
    return diagnose_samples(samples, request, _registry())


def _registry() -> Registry:
    """One registry for as long as the settings stay the same, brought up to date once a second."""
    global _kept
    environment = {name: os.environ.get(name) for name in _SETTINGS}
    if _kept and _kept[0] == environment and time.monotonic() < _kept[1]:
        return _kept[2]
    if _kept and _kept[0] == environment and isinstance(registry := _kept[2], StoredRegistry):
        registry.refresh()
    else:
        registry = local_registry(Settings.load())
    _kept = (environment, time.monotonic() + 1, registry)
    return registry


_SETTINGS = ("BRINELL_DATA_DIR", "BRINELL_DATABASE_URL", "BRINELL_DATABASE_URL_FILE")
_kept: tuple[dict[str, str | None], float, Registry] | None = None

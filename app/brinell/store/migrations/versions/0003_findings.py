"""Points keep what tags are derived from, causes are findings, and events are typed.

A point has one baseline in fixed bands, two captures may share a time, and a plant gets tables for
its machines, its own bearings and who is notified.
"""

import json
import re
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_BATCH = 200
_PARTS = ("outer_race", "inner_race", "ball")
_OTHER = "a fault that the model knows"
_CAUSES: dict[str, dict[str, Any]] = {
    **{part: {"kind": part, "detector": "kinematic"} for part in _PARTS},
    "other": {"kind": "known_condition", "label": _OTHER, "detector": "fingerprint"},
    "change": {"kind": "change", "detector": "baseline"},
    "louder": {"kind": "change", "detector": "baseline"},
    "level": {"kind": "change", "detector": "baseline"},
    "unclear": {"kind": "mixed", "detector": "fingerprint"},
    "zone_c": {"kind": "high_velocity", "detector": "rotor", "against_limit": True},
    "zone_d": {"kind": "high_velocity", "detector": "rotor", "against_limit": True},
}
_NOT_VALUES = ("baseline_progress",)
_KEPT = (
    "state",
    "since",
    "accepted",
    "progress",
    "quality",
    "measured_at",
    "repaired_at",
    "digest",
)
_EDGES_HZ = (10, 160, 315, 630, 1250, 2500, 5000, 10000, 20000)
_FEATURES = 11
_WORTH = 3
"""Captures. An old baseline's bands were others, so it keeps a margin and goes on learning."""


def upgrade() -> None:
    op.create_table(
        "bearings",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("entry", sa.Text, nullable=False),
    )
    op.create_table(
        "machines",
        sa.Column("slot", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("settings", sa.Text),
    )
    op.create_table(
        "receivers",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("told_up_to", sa.BigInteger, nullable=False),
    )
    op.create_table("scratch", sa.Column("filler", sa.LargeBinary, nullable=False))
    _key_trends_by_serial()
    for name in ("machine", "inherited", "baselines", "latest"):
        op.add_column("points", sa.Column(name, sa.Text))
    for name in ("previous_state", "quality", "previous_quality", "note", "actor", "notice"):
        op.add_column("events", sa.Column(name, sa.Text))
    op.add_column("events", sa.Column("until", sa.DateTime))
    op.create_index("ix_points_machine", "points", ["machine"])
    told = sa.text("notice IS NOT NULL")
    op.create_index("ix_events_notice", "events", ["id"], sqlite_where=told, postgresql_where=told)
    for name, empty in {"raised": "[]", "worsened": "[]", "cleared": "[]", "changes": "{}"}.items():
        op.add_column("events", sa.Column(name, sa.JSON, nullable=False, server_default=empty))
    _rewrite("points", "slot", "settings, status, tags", _point)
    _rewrite("events", "id", "kind, message", _event)
    for name in ("tags", "stale_at"):
        op.execute(f"ALTER TABLE points DROP COLUMN {name}")


def _key_trends_by_serial() -> None:
    op.create_table(
        "trends_by_serial",
        sa.Column("slot", sa.Integer, primary_key=True),
        sa.Column("serial", sa.BigInteger, primary_key=True),
        sa.Column("measured_at", sa.DateTime, nullable=False),
        sa.Column("digest", sa.Text),
        sa.Column("received_at", sa.DateTime, nullable=False),
        sa.Column("tags", sa.Text, nullable=False),
    )
    columns = "slot, serial, measured_at, received_at, tags"
    op.execute(f"INSERT INTO trends_by_serial ({columns}) SELECT {columns} FROM trends")
    op.drop_table("trends")
    op.rename_table("trends_by_serial", "trends")
    op.create_index("ix_trends_received_at", "trends", ["received_at"])
    op.create_index("ix_trends_measured_at", "trends", ["slot", "measured_at"])


def _rewrite(table: str, key: str, columns: str, convert: Any) -> None:
    connection, last = op.get_bind(), 0
    query = sa.text(
        f"SELECT {key}, {columns} FROM {table} WHERE {key} > :last ORDER BY {key} LIMIT {_BATCH}"
    )
    while rows := connection.execute(query, {"last": last}).all():
        last = rows[-1][0]
        if changed := [convert(*row[1:]) | {key: row[0]} for row in rows if row[1] is not None]:
            assignments = ", ".join(f"{name} = :{name}" for name in changed[0] if name != key)
            connection.execute(
                sa.text(f"UPDATE {table} SET {assignments} WHERE {key} = :{key}"), changed
            )


def _point(settings_text: str, status_text: str, tags_text: str) -> dict[str, str]:
    settings, status, tags = map(json.loads, (settings_text, status_text, tags_text))
    latches = {name for name, latch in status.get("latches", {}).items() if latch.get("on")}
    bands = status.get("bands", [])
    causes: dict[str, Any] = {}
    for old in sorted(latches & _CAUSES.keys()):
        new: dict[str, Any] = _CAUSES[old] | {
            "on": True,
            "level": status.get("levels", {}).get(old),
        }
        if old in _PARTS and not settings["bearing"]:
            new["detector"] = "fingerprint"
        for band in bands:
            if old in band.get("named_at_db", {}):
                new["first"] = {"db": band["named_at_db"][old], "rpm": band["rpm"]}
        cause = causes.setdefault(new.get("label", new["kind"]), new)
        # An alarm held every fault until a repair.
        if old in ("level", "zone_d") or (
            status.get("state") == "alarm" and old in (*_PARTS, "other")
        ):
            cause["alarm"] = True
    if status.get("state") == "alarm" and not any("alarm" in cause for cause in causes.values()):
        causes["change"] = _CAUSES["change"] | {"on": True, "alarm": True}
    values = {k: v for k, v in tags.items() if isinstance(v, float) and k not in _NOT_VALUES}
    latest = {name: tags[name] for name in ("captures", "received_at", "condition")}
    return {
        "baselines": json.dumps({"baseline": _baseline(bands, status)}),
        "status": json.dumps({k: status[k] for k in _KEPT if k in status} | {"causes": causes}),
        "latest": json.dumps(latest | {"values": values, "trend_rows": tags["captures"]}),
    }


def _baseline(bands: list[dict[str, Any]], status: dict[str, Any]) -> dict[str, Any]:
    """What was still being collected under a warning was never taken as healthy, and is not now."""
    calm = status.get("state", "learning") in ("learning", "ok")
    usable = [band for band in bands if band.get("reference") or (calm and band.get("samples"))]
    usable.sort(key=lambda band: ("reference" in band, band.get("count", 0)))
    speeds = {round(band["rpm"]): _levels(band, status) for band in usable}
    return {
        "speeds": list(speeds.values()),
        "taught": sum(band.get("count", 0) for band in usable),
        "is_learnt": any("reference" in band for band in usable),
    }


def _levels(band: dict[str, Any], status: dict[str, Any]) -> dict[str, Any]:
    """Each fixed band that is at least as wide as the eight old ones takes its share of those."""
    rate, samples = band["signature"][0], band.get("samples", [])
    old_db = (
        band["reference"]["medians_db"]
        if "reference" in band
        else np.median([each["profile"]["levels_db"] for each in samples], axis=0)
    )
    old_edges = np.linspace(0, 0.45 * rate, 9)
    counts, means = np.zeros((2, len(old_db), _FEATURES))
    for channel, row in enumerate(old_db):
        summed = np.cumsum([0, *(10 ** (np.array(row[:8]) / 10))])
        counts[channel, -1], means[channel, -1] = _WORTH, 10 * np.log10(summed[-1])
        for feature, (low, high) in enumerate(pairwise(_EDGES_HZ)):
            if high - low >= old_edges[1] and high <= old_edges[-1]:
                below, above = np.interp([low, high], old_edges, summed)
                counts[channel, feature] = _WORTH
                means[channel, feature] = 10 * np.log10(above - below + 1e-7 * summed[-1])
    times = [each["at"] for each in samples] or [
        datetime.fromisoformat(status["measured_at"]).timestamp()
    ]
    return {
        "rpm": band["rpm"],
        "sample_rate_hz": rate,
        "first_at": min(times),
        "last_at": max(times),
        "counts": counts.astype(int).tolist(),
        "means_db": means.round(2).tolist(),
        "variances": np.zeros_like(means).tolist(),
        "anchors_db": means.round(2).tolist(),
    }


def _event(kind: str, message: str) -> dict[str, str | None]:
    """What the words of an old event say for certain."""
    typed = dict.fromkeys(("previous_state", "quality", "previous_quality", "note"))
    if kind == "state":
        typed["previous_state"] = re.split(r"[ :]", message)[0]
    elif kind == "quality":
        *_, typed["previous_quality"], _, typed["quality"] = message.split()
    elif kind != "settings" and not message.startswith(("accepted: ", "a repair was recorded")):
        typed["note"] = message
    return typed

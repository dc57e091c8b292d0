"""The current schema. A change here needs a migration, and a test checks that they agree."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

REVISION = "0004"
Row = sa.Row[*tuple[Any, ...]]


class Instant(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite drops time zones, so none is stored."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def _required(name: str, kind: Any, *more: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *more, nullable=False, **options)


metadata = sa.MetaData()
Serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")

models = sa.Table(
    "models",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("active_version", sa.Integer),
    # Stays when versions are deleted, so that a number is never used twice.
    _required("last_version", sa.Integer),
    # What that was at the last activation. Later retunes are still waiting for theirs.
    _required("settled_version", sa.Integer, server_default="0"),
)
model_versions = sa.Table(
    "model_versions",
    metadata,
    sa.Column("name", sa.Text, sa.ForeignKey("models.name"), primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True),
    _required("created_at", Instant, default=now),
    _required("source", sa.Text),
    _required("description", sa.JSON),
    sa.Column("dataset", sa.Text),
    sa.Column("based_on", sa.Integer),
    _required("file", sa.LargeBinary),
)
recordings = sa.Table(
    "recordings",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    _required("dataset", sa.Text),
    _required("digest", sa.Text),
    _required("created_at", Instant, default=now),
    _required("label", sa.Text),
    sa.Column("bearing_id", sa.Text),
    sa.Column("bearing", sa.Text),
    sa.Column("waveform", sa.Text, index=True),
    _required("rpm", sa.Double),
    _required("sample_rate_hz", sa.Double),
    _required("calibrated", sa.Boolean),
    _required("channels", sa.Integer),
    _required("length", sa.Integer),
    _required("samples", sa.LargeBinary),
    sa.UniqueConstraint("dataset", "digest"),
    sqlite_autoincrement=True,
)
trainings = sa.Table(
    "trainings",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    _required("created_at", Instant, default=now),
    sa.Column("finished_at", Instant),
    _required("model", sa.Text),
    _required("dataset", sa.Text),
    _required("activate", sa.Boolean),
    _required("plan", sa.JSON),
    _required("recording_ids", sa.JSON),
    _required("status", sa.Text, index=True),
    sa.Column("version", sa.Integer),
    sa.Column("report", sa.JSON),
    sa.Column("error", sa.Text),
)
training_parts = sa.Table(
    "training_parts",
    metadata,
    sa.Column("training_id", sa.Text, sa.ForeignKey("trainings.id"), primary_key=True),
    sa.Column("part", sa.Integer, primary_key=True),
    _required("progress", sa.Double),
    _required("attempts", sa.Integer, server_default="0"),
    sa.Column("file", sa.LargeBinary),
)
keys = sa.Table(
    "api_keys",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    _required("digest", sa.Text, unique=True),
    _required("role", sa.Text),
    _required("name", sa.Text),
    _required("created_at", Instant, default=now),
    sa.Column("revoked_at", Instant),
)
points = sa.Table(
    "points",
    metadata,
    # A deleted point leaves its row empty, so that its slot is never given to another.
    sa.Column("slot", sa.Integer, primary_key=True, autoincrement=False),
    _required("id", sa.Text, unique=True),
    _required("revision", sa.BigInteger, index=True),
    sa.Column("settings", sa.Text),
    sa.Column("machine", sa.Text, index=True),
    # A copy of the machine's settings, so that a point is read from its own row alone.
    sa.Column("inherited", sa.Text),
    sa.Column("status", sa.Text),
    sa.Column("baselines", sa.Text),
    sa.Column("latest", sa.Text),
)
machines = sa.Table(
    "machines",
    metadata,
    sa.Column("slot", sa.Integer, primary_key=True, autoincrement=False),
    _required("id", sa.Text, unique=True),
    sa.Column("settings", sa.Text),
)
bearings = sa.Table(
    "bearings",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    _required("entry", sa.Text),
)
counters = sa.Table(
    "counters",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    _required("value", sa.BigInteger),
)
scratch = sa.Table("scratch", metadata, _required("filler", sa.LargeBinary))
trends = sa.Table(
    "trends",
    metadata,
    sa.Column("slot", sa.Integer, primary_key=True),
    sa.Column("serial", sa.BigInteger, primary_key=True),
    _required("measured_at", Instant),
    sa.Column("digest", sa.Text),
    _required("received_at", Instant, index=True),
    _required("tags", sa.Text),
    sa.Index("ix_trends_measured_at", "slot", "measured_at"),
)
captures = sa.Table(
    "captures",
    metadata,
    sa.Column("slot", sa.Integer, primary_key=True),
    sa.Column("serial", sa.BigInteger, primary_key=True),
    _required("measured_at", Instant),
    _required("changed_state", sa.Boolean),
    _required("diagnosis", sa.Text),
    _required("rpm", sa.Double),
    _required("sample_rate_hz", sa.Double),
    _required("calibrated", sa.Boolean),
    _required("channels", sa.Integer),
    _required("samples", sa.LargeBinary),
)
_HAS_NOTICE = sa.text("notice IS NOT NULL")
events = sa.Table(
    "events",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    _required("slot", sa.Integer, index=True),
    _required("at", Instant),
    _required("kind", sa.Text),
    _required("state", sa.Text),
    _required("message", sa.Text),
    sa.Column("capture", sa.BigInteger),
    sa.Column("previous_state", sa.Text),
    sa.Column("quality", sa.Text),
    sa.Column("previous_quality", sa.Text),
    _required("raised", sa.JSON, server_default="[]"),
    _required("worsened", sa.JSON, server_default="[]"),
    _required("cleared", sa.JSON, server_default="[]"),
    _required("changes", sa.JSON, server_default="{}"),
    sa.Column("note", sa.Text),
    sa.Column("actor", sa.Text),
    sa.Column("until", Instant),
    # What a person is to be told. It is written with the event, so it cannot be lost.
    sa.Column("notice", sa.Text),
    sa.Index("ix_events_notice", "id", sqlite_where=_HAS_NOTICE, postgresql_where=_HAS_NOTICE),
    sqlite_autoincrement=True,
)
receivers = sa.Table(
    "receivers",
    metadata,
    # Of its URL, which holds a secret.
    sa.Column("digest", sa.Text, primary_key=True),
    _required("told_up_to", sa.BigInteger),
)

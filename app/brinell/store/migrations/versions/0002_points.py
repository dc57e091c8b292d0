"""Measuring points and their history."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "points",
        sa.Column("slot", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("revision", sa.BigInteger, nullable=False, index=True),
        sa.Column("stale_at", sa.DateTime),
        sa.Column("settings", sa.Text),
        sa.Column("tags", sa.Text),
        sa.Column("status", sa.Text),
    )
    op.create_table(
        "counters",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "trends",
        sa.Column("slot", sa.Integer, primary_key=True),
        sa.Column("measured_at", sa.DateTime, primary_key=True),
        sa.Column("serial", sa.BigInteger, nullable=False),
        sa.Column("received_at", sa.DateTime, nullable=False, index=True),
        sa.Column("tags", sa.Text, nullable=False),
    )
    op.create_index("ix_trends_serial", "trends", ["slot", "serial"])
    op.create_table(
        "captures",
        sa.Column("slot", sa.Integer, primary_key=True),
        sa.Column("serial", sa.BigInteger, primary_key=True),
        sa.Column("measured_at", sa.DateTime, nullable=False),
        sa.Column("changed_state", sa.Boolean, nullable=False),
        sa.Column("diagnosis", sa.Text, nullable=False),
        sa.Column("rpm", sa.Double, nullable=False),
        sa.Column("sample_rate_hz", sa.Double, nullable=False),
        sa.Column("calibrated", sa.Boolean, nullable=False),
        sa.Column("channels", sa.Integer, nullable=False),
        sa.Column("samples", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "events",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("slot", sa.Integer, nullable=False, index=True),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("capture", sa.BigInteger),
        sqlite_autoincrement=True,
    )

"""Versions know their data set and their base, and recordings their bearing and their waveform.

Workers hold leases, and so need no heartbeats.
"""

import hashlib

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.drop_table("workers")
    for table, name in (("models", "settled_version"), ("training_parts", "attempts")):
        op.add_column(table, sa.Column(name, sa.Integer, nullable=False, server_default="0"))
    op.add_column("model_versions", sa.Column("dataset", sa.Text))
    op.add_column("model_versions", sa.Column("based_on", sa.Integer))
    op.execute(
        "UPDATE model_versions SET dataset = (SELECT max(dataset) FROM trainings"
        " WHERE model = model_versions.name AND trainings.version = model_versions.version)"
    )
    for name in ("bearing", "waveform"):
        op.add_column("recordings", sa.Column(name, sa.Text))
    op.create_index("ix_recordings_waveform", "recordings", ["waveform"])

    connection = op.get_bind()
    head = sa.text("SELECT substr(samples, 1, 16384) FROM recordings WHERE id = :id")
    update = sa.text("UPDATE recordings SET waveform = :waveform WHERE id = :id")
    for identifier, length in connection.execute(
        sa.text("SELECT id, length FROM recordings")
    ).all():
        samples = np.frombuffer(connection.execute(head, {"id": identifier}).scalar_one(), "<f4")
        waveform = hashlib.sha256(np.diff(np.diff(samples[:length]) > 0).tobytes()).hexdigest()[:32]
        connection.execute(update, {"id": identifier, "waveform": waveform})

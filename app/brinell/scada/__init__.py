"""Read-only outputs for SCADA, all driven by the table of tags."""

"""The quality check, the three opinions and the verdict."""

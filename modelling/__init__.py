"""Builds the shipped models from public recordings and the simulator: ``make models``."""

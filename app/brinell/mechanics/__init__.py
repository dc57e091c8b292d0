"""Bearing geometry, severity zones and the simulator."""

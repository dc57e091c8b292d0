"""Measurements of speed and accuracy. Each module prints tables, and can put them into docs/."""

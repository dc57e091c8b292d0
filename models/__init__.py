"""The models that ship with Brinell; installed as ``brinell.shipped``."""

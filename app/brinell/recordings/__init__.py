"""Captures, and the files and manifests that hold them."""

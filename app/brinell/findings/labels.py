"""When two labels are one."""

import re

ALWAYS_HEALTHY = ("normal", "healthy")
"""Whatever a training names as healthy, these never are faults."""


def label_key(label: str) -> str:
    """The same for ``Inner race``, ``inner-race`` and ``inner_race``."""
    return re.sub(r"[\s_-]+", "_", label.casefold())

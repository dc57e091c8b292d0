"""Files that only their owner may read."""

from contextlib import suppress
from pathlib import Path


def make_private(path: Path) -> Path:
    """Create a file and its folder for the owner alone, or close a file that is there to others."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    elif path.stat().st_mode & 0o077:
        path.chmod(0o600)
    return path


def make_database_private(path: Path) -> Path:
    """SQLite gives a new log its database's mode, and leaves an old log's as it is."""
    if not path.exists():
        make_private(path)
    for file in (path, *(path.with_name(path.name + end) for end in ("-wal", "-shm"))):
        # A volume may belong to another user, who then decides.
        with suppress(FileNotFoundError, PermissionError):
            file.chmod(0o600)
    return path

"""The worker process that ``serve`` keeps beside itself."""

import logging
import os
import subprocess
import sys
import time

from brinell.settings import Settings

_RESTART_AFTER_S = 2.0
_logger = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, settings: Settings) -> None:
        url = settings.database_url
        self._environment = os.environ | {
            "BRINELL_DATA_DIR": str(settings.data_dir),
            "BRINELL_DATABASE_URL": url.get_secret_value() if url else "",
            "BRINELL_DATABASE_URL_FILE": "",
            "BRINELL_LOG_LEVEL": settings.log_level,
        }
        self._process: subprocess.Popen[bytes] | None = None
        self._started_at = -_RESTART_AFTER_S

    def keep_running(self) -> None:
        if self._process and self._process.poll() is None:
            return
        if time.monotonic() - self._started_at < _RESTART_AFTER_S:
            return
        if self._process:
            _logger.warning("the worker ended with %s; starting another", self._process.returncode)
            self.stop()
        self._started_at = time.monotonic()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "brinell", "worker", "--follow-parent"],
            stdin=subprocess.PIPE,
            env=self._environment,
        )

    def stop(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()

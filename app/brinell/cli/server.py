"""Starting and stopping everything that ``brinell serve`` runs."""

import gc
import logging
import signal
import socket
import sys
from contextlib import ExitStack

import numpy as np
import uvicorn

from brinell.api.app import create_app
from brinell.api.protocol import Protocol
from brinell.connectors.selection import connectors_of
from brinell.dsp.jit import telling_of_compiling
from brinell.errors import InvalidInputError, UnavailableError
from brinell.logs import configure_logs
from brinell.service.runtime import Runtime
from brinell.settings import Settings

_GRACE_S = 20
_BLOCK_BYTES = 2**23
_logger = logging.getLogger("brinell")


def run(settings: Settings) -> None:
    configure_logs(settings.log_level)
    # uvicorn finishes its requests and then raises the signal again; the rest must stop too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        runtime = Runtime(settings)
        stack.callback(runtime.stop)
        listener = stack.enter_context(_bind(settings))
        connectors = list(connectors_of(runtime))
        with telling_of_compiling(_logger.info):
            runtime.warm_up()
        for connector in connectors:
            stack.callback(connector.stop)
            connector.start()
        runtime.start()
        config = uvicorn.Config(
            create_app(runtime),
            http=Protocol,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_GRACE_S,
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
        )
        try:
            config.load()
        except OSError as error:
            raise InvalidInputError(f"the TLS certificate or key is not usable: {error}") from None
        _keep_freed_memory()
        gc.freeze()  # What is loaded by now stays, and need not be searched at each collection.
        gc.set_threshold(2000)
        listener.listen(config.backlog)
        _announce(settings, listener.getsockname()[1], runtime)
        uvicorn.Server(config).run([listener])


def _keep_freed_memory() -> None:
    """glibc keeps twice the largest block that was ever freed, and hands the rest back.

    It would do so after each long capture, and stop the other cores to take the pages anew.
    """
    np.empty(_BLOCK_BYTES, np.uint8)


def _bind(settings: Settings) -> socket.socket:
    """Claim the port before the slow part of the start, and leave it closed until all is warm."""
    listener = socket.socket(socket.AF_INET6 if ":" in settings.host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        listener.bind((settings.host, settings.port))
    except OSError as error:
        listener.close()
        raise UnavailableError(
            f"cannot listen on {settings.host}:{settings.port}: {error.strerror}"
        ) from None
    return listener


def _announce(settings: Settings, port: int, runtime: Runtime) -> None:
    url = settings.url_at(settings.own_host, port)
    _logger.info("listening on %s:%s", settings.host, port)
    curl = (
        'curl -s -H "Authorization: Bearer $BRINELL_KEY"' if runtime.keyring.required else "curl -s"
    )
    print(
        f"Brinell is ready. Console: {url}  API docs: {url}/docs\n"
        "To diagnose a simulated example:\n\n"
        f"  {curl} {url}/v1/examples/inner_race | {curl} --data-binary @- {url}/v1/diagnose\n",
        flush=True,
    )

"""Running the service and its workers, and looking after their data."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from brinell.cli.options import DatabaseUrl, DataDir, open_database, printable


def serve(
    host: Annotated[str | None, Option(help="Default 127.0.0.1. Any other needs keys.")] = None,
    port: Annotated[int | None, Option(help="Default 8000.")] = None,
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
    opcua_port: Annotated[int | None, Option(help="Serve OPC UA on this port.")] = None,
    modbus_port: Annotated[int | None, Option(help="Serve Modbus TCP on this port.")] = None,
    modbus_host: Annotated[str | None, Option(help="Modbus's address, off loopback.")] = None,
    mqtt_url: Annotated[
        str | None,
        Option(help="Publish to mqtt://host:port. With a password, set BRINELL_MQTT_URL."),
    ] = None,
    mqtt_ingest: Annotated[
        bool | None, Option("--mqtt-ingest", help="Also take captures from that broker.")
    ] = None,
) -> None:
    """Serve the HTTP API and the console, with a training worker beside them."""
    given = dict(locals())
    from brinell.cli.server import run
    from brinell.settings import Settings

    run(Settings.load(**given))


def worker(
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
    follow_parent: Annotated[bool, Option(hidden=True)] = False,
) -> None:
    """Run trainings. With PostgreSQL, workers may be on other machines."""
    from brinell.logs import configure_logs
    from brinell.service.training.worker import work
    from brinell.settings import Settings

    settings = Settings.load(data_dir=data_dir, database_url=database_url)
    configure_logs(settings.log_level)
    work(settings, follow_parent=follow_parent)


def health() -> None:
    """Exit with 0 if the service that these settings describe is ready; for a container's check."""
    import http.client
    import ssl

    from brinell.settings import Settings

    settings = Settings.load()
    connection = http.client.HTTPConnection(settings.own_host, settings.port, timeout=5)
    if settings.tls_cert:  # The certificate names the service as others see it, not this address.
        trusting = ssl.create_default_context()
        trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
        connection = http.client.HTTPSConnection(
            settings.own_host, settings.port, timeout=5, context=trusting
        )
    connection.request("GET", "/health/ready")
    response = connection.getresponse()
    print(response.read().decode())
    raise Exit(response.status != http.HTTPStatus.OK)


def backup(
    file: Annotated[Path, Argument(help="The file to write.")],
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Copy everything into one file. The service may keep running."""
    from brinell.errors import NotFoundError
    from brinell.settings import Settings
    from brinell.store.backup import back_up, open_source

    settings = Settings.load(data_dir=data_dir, database_url=database_url)
    if not settings.database_url and not settings.sqlite_path.exists():
        raise NotFoundError(f"there is no database in {settings.data_dir}; check --data-dir")
    print(f"Wrote {back_up(open_source(settings), file)} rows to {file}.")


def restore(
    file: Annotated[Path, Argument(help="A file from 'brinell backup'.")],
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup."""
    from brinell.store import backup

    # Closing removes SQLite's log, which is as large as all that was written, or was tried.
    with closing(open_database(data_dir, database_url)) as database:
        rows = backup.restore(file, database)
    print(f"Restored {rows} rows.")


def notify_test() -> None:
    """Send a test message to each receiver in BRINELL_NOTIFY_URLS."""
    from brinell.connectors.messages import Message
    from brinell.connectors.receivers import receivers_of
    from brinell.errors import InvalidInputError, UnavailableError
    from brinell.settings import Settings

    settings, failed = Settings.load(), False
    if not (receivers := receivers_of(settings)):
        raise InvalidInputError("there is nobody to notify; set BRINELL_NOTIFY_URLS")
    body = f"Notifications from this service will arrive here.\n{settings.console_url}/#fleet"
    for receiver in receivers:
        try:
            receiver.send(Message("A test from Brinell", body))
            print(f"{receiver.name}: sent")
        except UnavailableError as error:
            print(f"{receiver.name}: {printable(str(error))}")
            failed = True
    raise Exit(failed)

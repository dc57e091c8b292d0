"""A running service: its parts, and the thread that keeps them in step with the database."""

import logging

from brinell.errors import InvalidInputError
from brinell.service.access.keys import Keyring, create_first_key
from brinell.service.diagnosis.warm_up import warm_up
from brinell.service.metrics import Metrics
from brinell.service.models.registry import StoredRegistry
from brinell.service.periodic import PeriodicTask
from brinell.service.plant.fleet import Fleet
from brinell.service.plant.ingest import Ingest
from brinell.service.plant.machines import Machines
from brinell.service.plant.overview import Overview
from brinell.service.plant.points import Points
from brinell.service.plant.retention import sweep
from brinell.service.pool import Pool
from brinell.service.training.supervisor import Supervisor
from brinell.settings import Settings, is_loopback
from brinell.store.database import Database

FOLLOW_EVERY_S = 0.25
_logger = logging.getLogger(__name__)


class Runtime:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database.open(settings)
        key_file = settings.sqlite_path.with_name("admin.key")
        if settings.create_admin_key and create_first_key(self.database, key_file):
            _logger.warning(
                "created an admin key; read it from %s, then delete that file", key_file
            )
        self.keyring = Keyring(self.database)
        if not self.keyring.required and not is_loopback(settings.host):
            raise InvalidInputError(
                f"listening on {settings.host} needs keys; create one first with "
                "'brinell keys create --role admin'"
            )
        self.registry = StoredRegistry(self.database)
        self.fleet = Fleet(self.database)
        self.points = Points(self.database, self.registry, self.fleet, settings)
        self.overview = Overview(self.database, self.fleet)
        self.machines = Machines(self.database, self.points, self.overview)
        self.pool = Pool(settings.cores(), settings.queue_size)
        self._supervisor = Supervisor(settings)
        self.follower = PeriodicTask("following the database", FOLLOW_EVERY_S, self._follow)
        self.metrics = Metrics(self.pool, self.follower)
        self.ingest = Ingest(self.database, self.registry, self.fleet, settings, self.metrics.count)
        sweeper = PeriodicTask("retention", 60, lambda: sweep(self.database, settings.trend_days))
        self._tasks = [
            self.follower,
            sweeper,
            PeriodicTask("checking the fleet", 1, self.fleet.verify),
            PeriodicTask("the disk", 1, self.database.try_room),
            PeriodicTask("silences and shelvings", 1, self.points.tell_of_time),
        ]
        if settings.start_worker:
            self._tasks.append(PeriodicTask("the worker", 0.5, self._supervisor.keep_running))

    def warm_up(self) -> None:
        warm_up(self.registry, self.settings.cores())

    def start(self) -> None:
        for task in self._tasks:
            task.start()

    def _follow(self) -> None:
        self.keyring.refresh()
        self.registry.refresh()

    def stop(self) -> None:
        for task in self._tasks:
            task.stop()
        self._supervisor.stop()
        self.pool.close()
        self.ingest.close()
        self.database.close()

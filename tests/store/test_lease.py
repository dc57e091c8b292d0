from contextlib import closing

from brinell.settings import Settings
from brinell.store.database import Database
from brinell.store.lease import Lease

from tests.harness import fill_disk


def test_a_lease_needs_no_room_on_the_disk(small_disk):
    disk = small_disk(2**20)
    with closing(Database.open(Settings.load(data_dir=disk))) as database:
        fill_disk(disk)
        first, second = Lease(database, "task"), Lease(database, "task")
        assert (first.hold(), second.hold()) == (True, False)
        first.release()
        assert second.hold()
        second.release()

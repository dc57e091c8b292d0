import shutil

import pytest
from brinell.settings import Settings
from brinell.store.backup import back_up, restore
from brinell.store.database import Database

from tests.harness import Service, fill_disk


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    """A stopped service, and the size and the rows of its backup."""
    with Service(tmp_path_factory.mktemp("stocked"), start_worker=False) as own:
        own.upload_simulated("d", seconds=20)
    rows = back_up(Database.open(Settings.load(data_dir=own.folder / "data")), own.folder / "whole")
    return own, (own.folder / "whole").stat().st_size, rows


@pytest.mark.parametrize("room", [0.02, 0.9, 1.5])
def test_a_backup_is_whole_or_absent(stocked, room, small_disk):
    own, size, rows = stocked
    disk = small_disk(int(room * size))
    done = own.run("backup", disk / "b", check=False)
    if room < 1:
        assert (done.returncode, "disk is full" in done.stderr, [*disk.iterdir()]) == (1, True, [])
    else:
        assert [*disk.iterdir()] == [disk / "b"]
        assert restore(disk / "b", Database.open(Settings.load())) == rows


@pytest.mark.parametrize("room", [0.5, 1.5, 2.2])
def test_a_restore_takes_no_more_room_than_its_data(stocked, room, small_disk):
    own, size, _ = stocked
    disk = small_disk(int(room * size))
    done = own.run("restore", own.folder / "whole", "--data-dir", disk, check=False)
    assert [*disk.iterdir()] == [disk / "brinell.sqlite"]
    if room < 2:
        assert (done.returncode, "disk is full" in done.stderr) == (1, True)
        assert shutil.disk_usage(disk).used < size / 10
    else:
        assert (done.returncode, shutil.disk_usage(disk).used < 1.1 * size) == (0, True)


def test_a_database_on_a_full_disk_is_backed_up_to_another(stocked, tmp_path, small_disk):
    own, size, rows = stocked
    disk = small_disk(3 * size)
    own.run("restore", own.folder / "whole", "--data-dir", disk)
    fill_disk(disk)
    assert f"Wrote {rows} rows" in own.run("backup", tmp_path / "b", "--data-dir", disk).stdout

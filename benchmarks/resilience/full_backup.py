"""Backups and restores on a disk that is too small for them."""

import shutil

import brinell

from tests.harness import Service, SmallDisk

HEADINGS = ["Command", "Refused, and the room in sizes of the backup", "Succeeded"]
ROOMS = (0, 0.01, 0.1, 0.5, 0.99, 1.1, 1.5, 2.1, 3.1)


def contents(service):
    return [
        service.call("GET", "/v1/datasets/d/recordings"),
        service.call("GET", "/v1/points/p/trend"),
        service.http.get("/v1/models/m/versions/1/export").raise_for_status().content,
    ]


def stock(service):
    service.upload_simulated("d", speeds=(1200, 1800), seconds=30)
    service.train(model="m", dataset="d")
    service.call("PUT", "/v1/points/p", json={"sample_rate_hz": 12800, "rpm": 1800})
    for seed in range(20):
        service.post_samples("/v1/points/p/captures", brinell.simulate(seed=seed))


def is_refused(done):
    """Or else it has succeeded. A refusal is one line, which names the cause."""
    if done.returncode:
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done
        assert "disk is full" in done.stderr, done.stderr
    return bool(done.returncode)


def check_restored(folder, data_dir, expected):
    with Service(folder, data_dir=data_dir, start_worker=False) as restored:
        assert contents(restored) == expected


def row(command, refused):
    """``refused`` says for each room whether it was."""
    assert 0 < sum(refused) < len(ROOMS), refused
    assert refused == sorted(refused, reverse=True), refused
    count = sum(refused)
    return [
        command,
        f"{count}, with up to {ROOMS[count - 1]}",
        f"{len(ROOMS) - count}, from {ROOMS[count]}",
    ]


def backup_row(service, disk, whole):
    """The disk holds an earlier backup, whose name is asked for too."""
    earlier, new = shutil.copy(whole, disk.folder / "earlier"), disk.folder / "new"
    refused = []
    for room in ROOMS:
        disk.fill(but=int(room * whole.stat().st_size))
        before = {*disk.folder.iterdir()}
        refused.append(is_refused(service.run("backup", new, check=False)))
        assert {*disk.folder.iterdir()} - before == (set() if refused[-1] else {new})
        again = service.run("backup", earlier, check=False)
        assert (again.returncode, "exists already" in again.stderr) == (1, True)
        assert earlier.read_bytes() == whole.read_bytes()
        if refused[-2:] == [True, False]:  # The tightest that succeeded.
            data_dir = service.folder / "tightest"
            service.run("restore", new, "--data-dir", data_dir)
            check_restored(service.folder, data_dir, contents(service))
        new.unlink(missing_ok=True)
    earlier.unlink()
    return row("`brinell backup`", refused)


def restore_row(service, disk, whole):
    """Each try is into the folder in which the one before has failed."""
    data_dir, original, refused = disk.folder / "restored", whole.read_bytes(), []
    for room in ROOMS:
        disk.fill(but=int(room * len(original)))
        used = disk.used()
        done = service.run("restore", whole, "--data-dir", data_dir, check=False)
        refused.append(is_refused(done))
        assert whole.read_bytes() == original
        if refused[-1]:
            assert disk.used() - used < 2**19, f"more than empty tables is left, with room {room}"
        else:
            if refused[-2:] == [True, False]:
                disk.free()
                check_restored(service.folder, data_dir, contents(service))
            shutil.rmtree(data_dir)
    return row("`brinell restore`", refused)


def rows(folder):
    with Service(folder) as own, SmallDisk(f"{folder}/disk", 2**26) as disk:
        stock(own)
        own.run("backup", whole := own.folder / "whole")
        yield backup_row(own, disk, whole)
        yield restore_row(own, disk, whole)

import json
import subprocess
import sys

import brinell
import numpy as np
import pytest

from tests.harness import Service


@pytest.fixture
def shell(tmp_path):
    return Service(tmp_path)


@pytest.fixture
def manifest(tmp_path):
    rows = ["file,rpm,label,bearing_id"]
    for seed, label in enumerate(["normal", "outer_race", "outer_race"]):
        np.savez(tmp_path / f"{seed}.npz", a=brinell.simulate(label, seed=seed), fs=12800)
        rows.append(f"{seed}.npz,1800,{label},b{seed}")
    (tmp_path / "m.csv").write_text("\n".join(rows))
    return tmp_path / "m.csv"


def test_help_does_not_import_the_numeric_stack():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "brinell", "--help"],
        capture_output=True,
        text=True,
    )
    assert "diagnose" in done.stdout
    assert not {"numpy", "scipy", "numba", "fastapi"} & {
        line.split("|")[-1].strip() for line in done.stderr.splitlines()
    }


def test_simulated_files_are_diagnosed_and_a_bad_one_spoils_no_other(shell):
    names = ["a.csv", "missing.csv", "b.npz", "c.wav"]
    for name in names[:1] + names[2:]:
        shell.run("simulate", name, "--condition", "ball")
    done = shell.run("diagnose", *names, "--rpm", 1800, "--bearing", "er12k", "--json", check=False)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line.get("faults") for line in lines] == [["ball"], None, ["ball"], ["ball"]]
    assert (done.returncode, "No such file" in done.stderr) == (1, True)
    assert (
        "Fault found (ball)"
        in shell.run("diagnose", "a.csv", "--rpm", 1800, "--model", "simulated").stdout
    )
    assert not (shell.folder / "data").exists()


def test_a_real_mat_file_needs_its_channel_named(shell, data):
    command = ["diagnose", data / "as_saved/105.mat", "--rpm", 1797, "--sample-rate", 12000]
    assert "1 (X105_DE_time), 2 (X105_FE_time)" in shell.run(*command, check=False).stderr
    assert json.loads(shell.run(*command, "--channel", "1", "--json").stdout)["faults"] == [
        "inner_race"
    ]


def test_the_command_and_the_endpoint_train_the_same_model(shell, manifest):
    assert "version 1 is active" in shell.run("train", manifest, "--model", "local").stdout
    assert json.loads(
        shell.run("diagnose", "1.npz", "--rpm", 1800, "--model", "local", "--json").stdout
    )["faults"] == ["outer_race"]
    with shell:
        for added in (3, 0):
            assert (
                f"Added {added}"
                in shell.run("upload", manifest, "--dataset", "d", "--url", shell.url).stdout
            )
        report = shell.train(model="remote", dataset="d")["report"]["speeds"][0]
        files = {shell.export(name) for name in ("local", "remote")}
    assert len(files) == 1
    assert report["unseen_bearings"]["scores"]["windows"] == 24


def test_evaluate_marks_the_protocols_that_leak(shell, manifest):
    done = shell.run(
        "evaluate", manifest, "--recipe", "vmd-de,bands", "--runs", 2, "--json", "--plot", "p.html"
    )
    leaks = {result["protocol"]: bool(result["leak"]) for result in json.loads(done.stdout)}
    assert leaks == {"random": True, "time": True, "bearing": False, "noise": True}
    assert "needs two speeds" in done.stderr
    assert (
        "* time leaks"
        in shell.run("evaluate", manifest, "--protocol", "time", "--optimizer", "none").stdout
    )


def test_a_simulated_plant_has_one_failing_bearing(tmp_path):
    with Service(tmp_path, start_worker=False) as shell:
        shell.run("simulate", "--url", shell.url)
        assert [point["state"] for point in shell.call("GET", "/v1/points")] == [
            "alarm",
            *["ok"] * 4,
        ]

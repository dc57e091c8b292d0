from datetime import UTC, datetime, timedelta

import brinell
import numpy as np
from playwright.sync_api import expect

from tests.console.conftest import MARKUP, done, drawn, fill, look, press, saved, shown, submit
from tests.harness import Service, until
from tests.points import POINT, SILENCE, bring_to_alarm, post


def test_a_planner_sets_up_a_plant_and_finds_what_needs_attention(page, own, tmp_path):
    page.goto(f"{own.url}/#fleet")
    expect(page.locator(".empty")).to_contain_text("no measuring points yet")
    done(page, "Add point", id="fan", rpm=990, sample_rate_hz=12800, description=MARKUP)
    expect(page.locator("tbody")).to_contain_text(MARKUP)
    dialog = submit(page, "Add point", id="fan", sample_rate_hz=12800)
    expect(dialog.locator("[name=description]")).to_have_value("")
    expect(dialog.get_by_role("alert")).to_have_text("✕ Point fan exists already.")
    fill(dialog, id="other", machine="none")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_have_text("✕ There is no machine 'none'.")
    look(page, "add-point")
    press(dialog, "Cancel")

    rows = [f"p{n};12800;m{n // 4};Hall {n % 4000 // 1000};Mixer no{n}x" for n in range(5000)]
    (table := tmp_path / "fleet.csv").write_text(
        "\n".join(["Name;Sample rate (Hz);Machine;Area;Description", *rows])
    )
    done(page, "Import", file=table)
    expect(page.get_by_role("status")).to_contain_text("5000 new")
    expect(page.get_by_role("status")).to_be_in_viewport()
    download = saved(page, "Export")
    assert "no4999x" in download.read_text()
    bring_to_alarm(own, "pump")
    page.goto(own.url)
    points = shown(page, "tbody").first.locator("tr")
    expect(points.first).to_contain_text("alarm")
    press(page, "5002 All points")
    expect(points).to_have_count(100)
    fill(page, search="MIXER no123")
    expect(points).to_have_count(11)
    fill(page, area="Hall 0")
    expect(points).to_have_count(1)
    look(page, "plant")

    page.get_by_role("link", name="m30", exact=True).click()
    done(page, "Settings", rpm=1480)
    assert own.call("GET", "/v1/machines/m30")["rpm"] == 1480
    look(page, "machine")
    page.get_by_role("link", name="Machines").click()
    fill(page, search="m1249")
    expect(points).to_have_count(1)
    look(page, "machines")
    page.get_by_role("link", name="Plant").first.click()
    expect(shown(page, "[name=search]")).to_have_value("MIXER no123")


def test_a_point_from_its_alarm_to_its_repair(page, service, browser, tmp_path):
    name = f"pump-{browser.browser_type.name}"
    bring_to_alarm(service, name)
    service.post_samples(
        f"/v1/points/{name}/captures", SILENCE, rpm=0, measured_at="2024-01-01T09:00Z"
    )
    post(service, name, 10, "outer_race", 8)
    post(service, name, -72)
    for number in range(110):
        service.call("PUT", f"/v1/points/{name}", json=POINT | {"description": f"No. {number}"})
    page.goto(f"{service.url}/#fleet/{name}")
    verdict, level = shown(page, ".verdict"), "Acceleration RMS (g)"
    expect(verdict).to_contain_text("alarm")
    assert drawn(page, level)[0]["y"][-2] is None
    press(page, "Draw waterfall")
    assert len(drawn(page, "Waterfall")) == len(service.call("GET", f"/v1/points/{name}/captures"))
    look(page, "point")
    fill(page, kind="acceleration", **{"from": 200, "to": 300})
    press(page, "Draw waterfall")
    until(lambda: drawn(page, "Waterfall")[0]["x"] == list(range(199, 302)))
    for link in ("Show the latest capture", "Show the capture that raised it"):
        page.get_by_role("link", name=link).click()
        expect(verdict).to_contain_text("Fault found (outer race)")
        expect(verdict).to_be_in_viewport()
        until(lambda: drawn(page, "Envelope spectrum")[-1].get("name") == "Healthy reference")
        look(page, "capture")
        page.go_back()

    figure = page.get_by_role("figure", name=level)
    figure.hover(position={"x": 150, "y": 100}, force=True)
    box = figure.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 100, steps=4)
    page.mouse.up()
    until(lambda: drawn(page, level, "layout")["xaxis"]["autorange"] is False)
    zoom, count = drawn(page, level, "layout")["xaxis"]["range"], len(drawn(page, level)[0]["x"])
    np.save(tmp_path / "route.npy", brinell.simulate("outer_race", severity=8, seconds=1, seed=77))
    done(page, "Upload a capture", file=tmp_path / "route.npy", measured_at="2024-01-03T12:00")
    until(lambda: len(drawn(page, level)[0]["x"]) == count + 1)
    assert drawn(page, level, "layout")["xaxis"]["range"] == zoom

    done(page, "Acknowledge", by="Night shift")
    expect(verdict).to_contain_text("acknowledged")
    done(page, "Shelve", until=(datetime.now(UTC) + timedelta(days=2)).strftime("%Y-%m-%dT%H:%M"))
    press(page, "End shelving")
    done(page, "Record repair", note=MARKUP)
    expect(verdict).to_contain_text("learning")
    repair = page.locator("tr", has_text=MARKUP)
    expect(repair.locator(".badge")).to_have_text("repair")
    expect(page.get_by_text("Description: No. 108 → No. 109")).to_be_visible()


def test_a_change_is_accepted(page, service, browser):
    name = f"loud-{browser.browser_type.name}"
    service.call("PUT", f"/v1/points/{name}", json=POINT)
    for hour in range(9):
        tags = post(service, name, hour, "outer_race" if hour > 4 else "normal", 1)["point"]
    assert tags["state"] == "warning"
    page.goto(f"{service.url}/#fleet/{name}")
    done(page, "Accept")
    expect(shown(page, ".verdict")).not_to_contain_text("warning")


def test_two_people_edit_one_point(page, service, browser):
    path = f"/v1/points/{(name := f'shared-{browser.browser_type.name}')}"
    service.call("PUT", path, json=POINT)
    page.goto(f"{service.url}/#fleet/{name}")
    dialog = page.get_by_role("dialog")
    press(page, "Settings")
    fill(dialog, description="Feed pump")
    service.call("PUT", path, json=POINT | {"rpm": 1480})
    press(dialog, "Save settings")
    expect(dialog).to_have_count(0)
    settings = service.call("GET", f"{path}/settings")
    assert (settings["rpm"], settings["description"], settings["baseline_captures"]) == (
        1480,
        "Feed pump",
        5,
    )

    submit(page, "Settings", unit="m/s2")
    press(page.get_by_role("dialog", name="Learn the baseline again?"), "Cancel")
    expect(dialog.get_by_role("alert")).to_contain_text("Nothing was saved")
    fill(dialog, unit="g", rpm=-4)
    press(dialog, "Save settings")
    expect(dialog.get_by_role("alert")).to_contain_text("Speed (rpm):")
    fill(dialog, rpm=990)
    service.call("DELETE", path)
    press(dialog, "Save settings")
    expect(dialog.get_by_role("alert")).to_have_text(f"✕ There is no point '{name}'.")
    assert service.http.get(path).status_code == 404
    expect(shown(page, ".verdict")).to_have_count(0)


def test_a_reference_at_another_speed_and_an_import_that_would_discard_it(
    page, service, browser, tmp_path
):
    path = f"/v1/points/{(name := f'drive-{browser.browser_type.name}')}"
    service.call("PUT", path, json=POINT)
    for hour in range(5):
        post(service, name, hour)
    service.post_samples(f"{path}/captures", brinell.simulate(rpm=1200), rpm=1200)
    page.goto(f"{service.url}/#fleet/{name}/6")
    fill(page, kind="velocity", axis="orders")

    def peaks():
        return [round(t["x"][np.argmax(t["y"])], 1) for t in drawn(page, "Spectrum")]

    until(lambda: peaks() == [1, 1])
    page.get_by_role("link", name="Plant").first.click()
    (table := tmp_path / "fleet.csv").write_text(f"id,sample_rate_hz,scale\n{name},12800,2\n")
    submit(page, "Import", file=table)
    press(page.get_by_role("dialog", name="Learn baselines again?"), "Cancel")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was imported")
    assert service.call("GET", f"{path}/settings")["scale"] == 1


def test_a_failed_or_hung_load_is_told_and_mended(page, service):
    service.call("PUT", "/v1/points/quiet", json=POINT)
    page.route("**/v1/points/quiet", lambda route: route.abort(), times=1)
    page.goto(f"{service.url}/#fleet/quiet")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(shown(page, ".verdict")).to_contain_text("no data")
    shelve = page.get_by_role("button", name="Shelve").element_handle()
    service.call("PUT", "/v1/points/quiet", json=POINT | {"description": f"{id(page)}"})
    expect(shown(page, ".verdict")).to_contain_text(f"{id(page)}")
    assert shelve.evaluate("button => button.isConnected")
    page.route("**/v1/points/quiet", lambda _: None)
    expect(page.get_by_role("alert")).to_contain_text("may be out of date")


def test_a_refused_key_names_the_role_and_replaces_none(page, tmp_path):
    locked = Service(tmp_path, start_worker=False)
    key = locked.key("read")["Authorization"].split()[1]
    with locked:
        page.goto(f"{locked.url}/#fleet")
        asking = page.get_by_role("dialog", name="This needs a key")
        fill(asking, key=key)
        page.keyboard.press("Enter")
        expect(page.locator(".empty")).to_contain_text("no measuring points yet")
        submit(page, "Add point", id="fan", sample_rate_hz=12800)
        expect(asking).to_contain_text("--role admin")
        look(page, "key")
        fill(asking, key="mistyped")
        page.keyboard.press("Enter")
        expect(asking).to_contain_text("unknown or revoked")
        page.reload()
        expect(page.locator(".empty")).to_contain_text("no measuring points yet")

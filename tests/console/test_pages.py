import os
from pathlib import Path

import brinell
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.api.test_points import POINT, bring_to_alarm
from tests.conftest import need_program
from tests.harness import Service

MARKUP = "<img src=x onerror=alert(1)><b>=1+1"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need_program("chromium"), args=quiet)


@pytest.fixture
def page(browser):
    page, page.troubles = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.on(
        "console", lambda message: message.type == "error" and page.troubles.append(message.text)
    )
    page.on("pageerror", lambda error: page.troubles.append(str(error)))
    local = ("http://127.0.0.1:", "file:", "data:", "blob:")
    page.on(
        "request",
        lambda request: request.url.startswith(local) or page.troubles.append(request.url),
    )
    page.on(
        "dialog",
        lambda dialog: (
            dialog.accept() if dialog.type == "confirm" else page.troubles.append("alert")
        ),
    )
    yield page
    assert page.locator("main img, main b").count() == 0
    page.close()
    assert page.troubles == []


@pytest.fixture
def own(tmp_path):
    """Ask for it before ``page``, which polls it until it is closed."""
    with Service(tmp_path) as running:
        yield running


def look(page, name):
    """With BRINELL_TEST_SCREENSHOTS set to a folder, keep a picture there."""
    if folder := os.environ.get("BRINELL_TEST_SCREENSHOTS"):
        page.wait_for_timeout(700)
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def fill(form, **values):
    for name, value in values.items():
        form.locator(f"[name={name}]").fill(str(value))


def form_of(page, button):
    return page.locator("form", has=page.get_by_role("button", name=button, exact=True))


def test_diagnose_an_example_by_keyboard_and_then_a_file(page, service, tmp_path):
    page.goto(service.url)
    look(page, "diagnose-empty")
    page.get_by_role("button", name="inner race").focus()
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("Fault found (inner race)")
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.get_by_role("figure", name="Envelope spectrum")).to_contain_text(
        "BPFI (inner race)"
    )
    look(page, "diagnose")

    signals = [brinell.simulate(name, bearing="6205") for name in ("normal", "outer_race")]
    columns = np.column_stack([np.arange(25600) / 12800, *signals])
    np.savetxt(tmp_path / "two.csv", columns, delimiter=",", header=f"t,x,{MARKUP}", comments="")
    page.locator("[name=file]").set_input_files(tmp_path / "two.csv")
    page.get_by_label("Channel").select_option(label=f"3: {MARKUP}")
    fill(page, rpm=1800, bearing="6205-2RS")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("Fault found (outer race)")
    page.set_viewport_size({"width": 768, "height": 1024})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 768")
    look(page, "diagnose-tablet")

    fill(page, bearing=MARKUP.replace("=", ""))
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not in the catalogue")
    assert "422" in page.troubles.pop()


def test_watch_a_fleet_and_record_a_repair(own, page, tmp_path):
    page.goto(f"{own.url}/#fleet")
    expect(page.locator(".empty")).to_contain_text("no measuring points yet")
    look(page, "fleet-empty")
    fill(form_of(page, "Add point"), id="fan", rpm=990, sample_rate_hz=12800, description=MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("tbody")).to_contain_text(MARKUP)
    (tmp_path / "fleet.csv").write_text("id;rpm;sample_rate_hz\nmixer;740;25600\n")
    page.get_by_label("Table of points").set_input_files(tmp_path / "fleet.csv")
    page.get_by_role("button", name="Import").click()
    with page.expect_download() as download:
        expect(page.locator("tbody")).to_contain_text("mixer")
        page.get_by_role("button", name="Export CSV").click()
    assert "mixer" in download.value.path().read_text()

    bring_to_alarm(own, "pump")
    expect(page.locator("tbody tr").first).to_contain_text("alarm")
    look(page, "fleet")
    page.get_by_role("link", name="pump").click()
    page.locator("tr", has_text="to alarm").get_by_role("button").click()
    expect(page.locator("#result .verdict")).to_contain_text("outer race")
    look(page, "point")
    fill(form_of(page, "Record repair"), note=MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".verdict").first).to_contain_text("learning")
    fill(form_of(page, "Save settings"), description="Feed pump")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict").first).to_contain_text("Feed pump")
    assert (
        own.call("GET", "/v1/points/pump/settings")["baseline_captures"]
        == POINT["baseline_captures"]
    )


def test_upload_train_read_the_report_and_roll_back(own, page, tmp_path):
    page.goto(f"{own.url}/#models")
    expect(page.get_by_text("Nothing has been trained here yet")).to_be_visible()
    look(page, "models-empty")
    uploader, trainer = form_of(page, "Upload"), form_of(page, "Train")
    for label, condition in (("normal", "normal"), (MARKUP, "outer_race")):
        np.savez(tmp_path / f"{condition}.npz", a=brinell.simulate(condition, seconds=4), fs=12800)
        uploader.locator("[name=file]").set_input_files(tmp_path / f"{condition}.npz")
        fill(uploader, dataset="pump", label=label, rpm=1800)
        page.keyboard.press("Enter")
        expect(uploader).to_contain_text(f"Stored 1 recording as {label}")
    fill(trainer, model="mfs", dataset="pump")
    trainer.get_by_label("Modes").select_option("auto")
    trainer.get_by_role("button").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("button", name="Report on version 2").click()
    expect(page.get_by_role("figure", name="Confusion matrix")).to_contain_text(MARKUP)
    expect(page.locator("#report .js-plotly-plot")).to_have_count(3)
    look(page, "models")
    page.get_by_role("button", name="Activate: mfs version 2").click()
    page.get_by_role("button", name="Roll back: mfs version 1").click()
    expect(page.get_by_role("button", name="Activate: mfs version 2")).to_be_visible()


def test_the_console_asks_for_a_key(page, tmp_path):
    locked = Service(tmp_path, start_worker=False)
    key = locked.key("read")["Authorization"].split()[1]
    with locked:
        page.goto(f"{locked.url}/#fleet")
        page.get_by_label("Key", exact=True).fill(key)
        look(page, "key")
        page.keyboard.press("Enter")
        expect(page.locator(".empty")).to_contain_text("no measuring points yet")
        page.goto("about:blank")
    page.troubles[:] = [trouble for trouble in page.troubles if "401" not in trouble]


def test_the_api_docs_work_offline(page, service):
    page.goto(f"{service.url}/docs")
    operation = page.locator(".opblock").first
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text("Fault found (inner race)")


def test_the_reports_stand_alone(page, tmp_path):
    shell, name = Service(tmp_path), "<b>a<script>.csv"
    shell.run("simulate", name)
    shell.run("simulate", "b.csv", "--condition", "normal", "--seconds", 2)
    shell.run("simulate", "c.csv", "--seconds", 2)
    shell.run(
        "diagnose",
        name,
        "none",
        "--rpm",
        1800,
        "--bearing",
        "ER-12K",
        "--report",
        "r.html",
        check=False,
    )
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("tbody").first).to_contain_text(name)
    expect(page.get_by_role("figure", name="Waveform")).to_contain_text("Acceleration (g)")
    look(page, "report")
    (tmp_path / "m.csv").write_text("file,rpm,label\nb.csv,1800,normal\nc.csv,1800,bad")
    shell.run("evaluate", "m.csv", "--recipe", "vmd-de,vmd-arcmde", "--plot", "e.html")
    page.goto((tmp_path / "e.html").as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    look(page, "evaluation")

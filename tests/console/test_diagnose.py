import brinell
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.console.conftest import MARKUP, PHONE, drawn, fill, look, press, saved, shown
from tests.harness import Service, until


def table(path, rate, **columns):
    values = np.column_stack(
        [np.arange(len(next(iter(columns.values())))) / rate, *columns.values()]
    )
    np.savetxt(path, values, delimiter=",", header=",".join(["t", *columns]), comments="")
    return path


def peak(page, figure):
    trace = drawn(page, figure)[0]
    return trace["x"][np.argmax(trace["y"])], max(trace["y"])


def test_an_analyst_works_on_a_file_and_saves_the_report(page, service, tmp_path):
    page.goto(f"{service.url}/#diagnose")
    look(page, "diagnose-empty")
    tone = np.sin(2 * np.pi * 20 * np.arange(128000) / 12800)
    worn = brinell.simulate("outer_race", bearing="6205", seconds=10)
    fill(
        page,
        file=table(
            tmp_path / "two.csv", 12800, **{"x (g)": tone + worn / 9, f"{MARKUP} (g)": worn}
        ),
    )
    fill(page, channel="all", rpm=1800, bearing="6205-2RS")
    page.keyboard.press("Enter")
    expect(shown(page, ".verdict")).to_contain_text("outer race")
    assert "BPFO (outer race)" in str(drawn(page, "Envelope spectrum", "layout"))
    look(page, "diagnose")

    fill(page, of_channel=1)
    until(lambda: peak(page, "Spectrum") == pytest.approx((20, 1), abs=0.01))
    fill(page, kind="velocity", axis="orders", levels="db")
    until(lambda: peak(page, "Spectrum") == pytest.approx((2 / 3, 20 * np.log10(78.04)), abs=0.02))
    fill(page, axis="hz", cursor=107.5, spacing=30)
    page.keyboard.press("Tab")
    wanted = {107.5, 215, 77.5, 137.5}
    until(lambda: wanted <= {s["x0"] for s in drawn(page, "Spectrum", "layout")["shapes"]})

    waveform = page.locator("section", has=page.get_by_role("figure", name="Waveform"))
    fill(waveform, **{"from": 5, "to": 5.01})
    page.keyboard.press("Tab")
    until(lambda: len(drawn(page, "Waveform")[0]["x"]) < 140)
    zoomed, signal = drawn(page, "Waveform")[0], tone + worn / 9
    places = np.rint(np.multiply(zoomed["x"], 12800)).astype(int)
    assert (np.diff(places) == 1).all()
    assert zoomed["y"] == pytest.approx(signal[places] - signal.mean(), abs=1e-4)

    download = saved(page, "Save as report")
    download.rename(tmp_path / "saved.html")
    page.goto((tmp_path / "saved.html").as_uri())
    inputs = page.locator(".card", has=page.get_by_role("heading", name="Inputs"))
    expect(inputs).to_contain_text("6205-2RSSpeed (rpm)1800")
    assert drawn(page, "Waveform")


def test_nothing_of_one_file_stays_for_the_next(page, service, tmp_path):
    page.goto(f"{service.url}/#diagnose")
    page.get_by_role("button", name="inner race").focus()
    page.keyboard.press("Enter")
    expect(shown(page, ".verdict")).to_contain_text("Fault found (inner race)")
    fill(page, sample_rate_hz=12000, scale=3)
    page.get_by_role("link", name="Models").click()
    page.get_by_role("link", name="Diagnose").click()
    expect(shown(page, ".verdict")).to_be_visible()
    expect(shown(page, "[name=scale]")).to_have_value("3")

    held = []
    page.route("**/v1/channels", lambda route: held.append(route), times=1)
    samples = brinell.simulate("inner_race", sample_rate_hz=20000)
    fill(page, file=table(tmp_path / "slow.csv", 12000, first=samples))
    expect(shown(page, ".verdict")).to_have_count(0)
    until(lambda: page.wait_for_timeout(20) or held)
    fill(page, file=table(tmp_path / "fast.csv", 20000, second=samples))
    expect(shown(page, "[name=channel]")).to_have_text("2: second")
    with page.expect_response("**/v1/channels"):
        held[0].fulfill(json=[{"number": 2, "name": "first", "sample_rate_hz": 12000}])

    fill(page, rpm=1800, bearing=MARKUP.replace("=", ""))
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not in the catalogue")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(shown(page, "[name=channel]")).to_have_text("2: second")
    page.set_viewport_size(PHONE)
    fill(page, bearing="ER-12K")
    page.keyboard.press("Enter")
    expect(shown(page, ".verdict")).to_contain_text("Fault found (inner race)")
    expect(shown(page, ".verdict")).to_be_in_viewport()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert drawn(page, "Spectrum", "layout")["dragmode"] is False


def test_the_api_docs_work_offline_and_prefill_no_file_form(page, service, tmp_path):
    page.goto(f"{service.url}/docs")
    operation = page.locator(".opblock").first
    operation.locator(".opblock-summary-control").click()
    press(operation, "Execute")
    answer = operation.locator(".live-responses-table")
    expect(answer).to_contain_text("Fault found (inner race)")
    operation.locator(".body-param-content-type select").select_option("multipart/form-data")
    file = table(tmp_path / "a.csv", 25600, **{"a (m/s2)": brinell.simulate()})
    operation.locator("input[type=file]").set_input_files(file)
    page.wait_for_timeout(500)  # Swagger takes the file in after a pause.
    press(operation, "Execute")
    expect(answer).to_contain_text('"sample_rate_hz": 25600')
    expect(answer).to_contain_text('"unit": "m/s2"')


def test_the_reports_stand_alone(page, tmp_path):
    shell, name = Service(tmp_path), "<b>a<script>.csv"
    for file, condition in ((name, "inner_race"), ("b.csv", "normal")):
        table(tmp_path / file, 12800, a_g=brinell.simulate(condition))
    shell.run("diagnose", name, "none", "--bearing", "ER-12K", "--report", "r.html", check=False)
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("tbody").first).to_contain_text(name)
    assert drawn(page, "Waveform", "layout")["yaxis"]["title"]["text"] == "Acceleration (g)"
    look(page, "report")
    (tmp_path / "m.csv").write_text(f"file,rpm,label\nb.csv,1800,normal\n{name},1800,bad")
    shell.run("evaluate", "m.csv", "--recipe", "vmd-de,vmd-arcmde", "--plot", "e.html")
    page.goto((tmp_path / "e.html").as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    look(page, "evaluation")


def test_forms_suggest_the_names_that_the_service_knows(page, service):
    service.call("PUT", "/v1/machines/suggested", json={})
    for address, opener, wanted in (
        ("diagnose", None, {"bearing": "ER-12K"}),
        ("fleet", "Add point", {"machine": "suggested", "model": "cwru", "bearing": "6205"}),
        ("models", "Train a model", {"model": "mfs"}),
    ):
        page.goto(f"{service.url}/#{address}")
        if opener:
            press(page, opener)
        form = page.get_by_role("dialog") if opener else page
        for name, value in wanted.items():
            expect(form.locator(f"[name={name}] ~ datalist [value='{value}']")).to_have_count(1)

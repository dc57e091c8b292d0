import brinell
import numpy as np
from playwright.sync_api import expect

from tests.console.conftest import MARKUP, done, drawn, fill, look, press, saved, shown
from tests.harness import Service


def test_from_recordings_to_a_model_on_postgresql_with_a_worker_apart(page, postgres, tmp_path):
    for condition in ("normal", "outer_race"):
        np.savez(tmp_path / f"{condition}.npz", a=brinell.simulate(condition, seconds=4), fs=12800)
    normal, worn, bad = (tmp_path / f"{name}.npz" for name in ("normal", "outer_race", "bad"))
    bad.write_text("no samples")
    with Service(tmp_path, database_url=postgres, start_worker=False) as service:
        page.goto(f"{service.url}/#models")
        expect(page.locator("tr", has_text="simulated")).to_contain_text("Any real machine")
        said = page.get_by_role("status")
        done(
            page, "Upload recordings", file=[normal, bad], dataset="pump", label="normal", rpm=1800
        )
        expect(said).to_contain_text("Stored 1 of 2 files as normal.normal.npz: Stored.")
        expect(said).to_contain_text("bad.npz: Not stored. The file holds no rows of numbers")
        done(page, "Upload recordings", file=[normal], rpm=1800, sample_rate_hz=12800)
        expect(said).to_contain_text("It was there already")
        done(page, "Upload recordings", file=[worn], label="worn", rpm=1800)
        press(page, "Upload recordings")
        expect(shown(page, "[name=sample_rate_hz]")).to_have_value("")
        press(page, "Cancel")
        page.get_by_role("link", name="pump").click()
        done(page, "Relabel recording 2", label=MARKUP)
        expect(shown(page, "tbody")).to_contain_text(MARKUP)
        look(page, "dataset")
        page.go_back()

        for _ in range(2):  # The first waits for a worker, and is cancelled.
            press(page, "Train a model")
            fill(page.get_by_role("dialog"), model="mfs", dataset="pump")
            page.get_by_role("button", name="Train", exact=True).dblclick()
            expect(page.get_by_role("progressbar")).to_have_count(1)
            if len(service.call("GET", "/v1/trainings")) == 1:
                press(page, "Cancel")
                expect(page.get_by_role("progressbar")).to_have_count(0)
        worker = service.launch("worker")
        try:
            page.get_by_role("link", name="Report on version 2").click(timeout=120_000)
        finally:
            worker.terminate()
            worker.wait()
        assert len(service.call("GET", "/v1/trainings")) == 2
        assert "&lt;img" in str(drawn(page, "Confusion matrix", "layout"))
        assert page.evaluate("import('/assets/lib/words.js').then(m => m.number(1024))") == "1024"
        page.get_by_text("What the scores mean").click()
        expect(page.get_by_text("This is the costly mistake")).to_be_visible()
        look(page, "model")
        fill(page, other=1)
        expect(page.locator("#report")).to_contain_text("Each was scored on its own recordings")
        press(page, "Activate: version 2")
        press(page, "Roll back: version 1")
        download = saved(page, "Export version 2")
        done(page, "Delete version 2")

        page.get_by_role("link", name="Models").first.click()
        done(page, "Import a model", file=download, model="own")
        look(page, "models")
        page.get_by_role("link", name="own", exact=True).click()
        done(page, "Delete model own")
        page.get_by_role("link", name="pump").click()
        done(page, "Delete recording 1")
        expect(shown(page, "tbody tr")).to_have_count(1)
        page.go_back()
        done(page, "Delete data set pump")
        expect(page.get_by_text("There are no recordings yet")).to_be_visible()
        assert len(service.call("GET", "/v1/models")) == 3

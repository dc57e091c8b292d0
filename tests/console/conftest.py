import json
import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import need_program
from tests.harness import Service, until

MARKUP = "<img src=x onerror=alert(1)><b>=1+1"
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 390, "height": 844}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    folder = tmp_path_factory.mktemp("downloads")
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    with sync_playwright() as playwright:
        if request.param == "chromium":
            running = playwright.chromium.launch(
                executable_path=need_program("chromium"), args=quiet, downloads_path=folder
            )
        else:
            running = playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=need_program("firefox-esr"),
                firefox_user_prefs=saving,
                downloads_path=folder,
            )
        running.downloads = folder
        yield running
        running.close()


@pytest.fixture
def page(browser):
    """It must throw nothing, load nothing from outside, and make no markup of a user's text."""
    page, troubles = browser.new_page(viewport=DESKTOP), []
    local = ("http://127.0.0.1:", "file:", "data:", "blob:")
    page.on("pageerror", lambda error: troubles.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith(local) or troubles.append(sent.url))
    page.on("dialog", lambda _: troubles.append("alert"))
    yield page
    assert page.locator("img[src=x], main b, dialog b").count() == 0
    page.close()
    assert troubles == []


@pytest.fixture
def own(tmp_path):
    with Service(tmp_path, start_worker=False) as running:
        yield running


def look(page, name):
    """Check the page at a phone's width. With BRINELL_TEST_SCREENSHOTS, keep pictures there."""
    for device, size in {"phone": PHONE, "desktop": DESKTOP}.items():
        page.set_viewport_size(size)
        wait_for(page, f"document.documentElement.scrollWidth <= {size['width']}")
        if folder := os.environ.get("BRINELL_TEST_SCREENSHOTS"):
            page.wait_for_timeout(1200)
            browser = page.context.browser.browser_type.name
            page.screenshot(path=Path(folder) / f"{name}-{device}-{browser}.png", full_page=True)


def wait_for(page, expression):
    """The page's content policy forbids the way in which Playwright would poll."""
    until(lambda: page.evaluate(expression), every=0.1)


def shown(page, selector):
    return page.locator(selector).locator("visible=true")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def fill(form, **values):
    for name, value in values.items():
        box = form.locator(f"[name={name}]").locator("visible=true")
        if isinstance(value, Path | list):
            box.set_input_files(value)
        elif box.evaluate("box => box.tagName") == "SELECT":
            box.select_option(str(value))
        elif isinstance(value, int | float):  # Playwright's fill loses signs and points in Firefox.
            box.clear()
            box.press_sequentially(str(value))
        else:
            box.fill(str(value))


def submit(page, opener, **values):
    """Open a dialog, fill it in and send it."""
    press(page, opener)
    fill(dialog := page.get_by_role("dialog"), **values)
    dialog.locator("button.primary").click()
    return dialog


def done(page, opener, **values):
    expect(submit(page, opener, **values)).to_have_count(0)


def saved(page, button):
    """The file that a button downloads. Firefox tells Playwright nothing of it."""
    folder = page.context.browser.downloads
    before = set(folder.iterdir())
    press(page, button)

    def whole():
        new = set(folder.iterdir()) - before
        return (
            len(new) == 1
            and (file := new.pop()).suffix not in (".part", ".crdownload")
            and file.stat().st_size
            and file
        )

    return until(whole)


def drawn(page, figure, part="data"):
    """What Plotly holds for a figure, once it is in view."""
    element = page.get_by_role("figure", name=figure, exact=True)
    element.scroll_into_view_if_needed()
    read = f"plot => plot.{part} && JSON.stringify(plot.{part})"
    return json.loads(until(lambda: element.evaluate(read)))

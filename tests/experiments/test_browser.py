"""The report and the overlay video, in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from support import davis_tree, figtrack, moving_square, plugin, write

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
NAME = "<b>x</b>&_%追跡$\\"


@pytest.fixture
def page():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on PATH, and CHROMIUM does not name it")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser.new_page(offline=True)
        browser.close()


def test_the_report(page, tmp_path):
    davis_tree(tmp_path / "davis", ["bear", "boat", "bus", "cows", "dog"])
    moving_square(tmp_path / "davis/JPEGImages/480p/a<i>&", tmp_path / "davis/Annotations/480p/a<i>&", 7, 8)
    write(tmp_path / "davis/Annotations/db_info.yml", "sequences: [{name: bear, attributes: [OCC]}]")
    plugin(tmp_path / "mine.py", "if self.start_x == 8 and self.index == 4: return Region.empty()")
    trackers = f"[static, csrt, {{name: 'mine.py:Mine', label: '{NAME}'}}]"
    write(tmp_path / "e.yaml", f"trackers: {trackers}\ndatasets: [{{name: davis, root: davis}}]")
    figtrack("eval", "--experiment", "e.yaml")
    alone = shutil.move(tmp_path / "results/runs/davis/box/report.html", tmp_path)

    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"file://{alone}")
    assert "partial, 6 of 50" in page.inner_text("h1")
    assert page.inner_text(".verdict strong") == f"{NAME} is better than static."
    assert page.locator("#leaderboard tbody bdi").all_inner_texts() == [NAME, "static", "csrt"]
    assert page.locator("b, i").count() == 0
    assert "occlusion" in page.inner_text("#attributes")

    by_score = page.locator("#targets thead button").nth(1)
    by_score.click()
    assert page.locator("#targets tbody a").last.inner_text() == "a<i>&"
    by_score.click()
    page.locator("#targets tbody a").first.click()
    assert f"Frame 4 · worst for {NAME} (0.0)" in page.inner_text("article:target")
    page.wait_for_function("document.querySelector('article:target img').naturalWidth > 0")
    page.locator(".toggles input").first.uncheck()
    assert not page.locator("article:target polyline.t0").is_visible()
    assert (errors, [url for url in requests if not url.startswith("data:")]) == ([], [f"file://{alone}"])


def test_the_overlay_plays(page, tmp_path):
    moving_square(tmp_path / "frames", tmp_path / "truth")
    figtrack("track", "frames", "--box", "4,10,16,16", "--tracker", "static", "--out", "out")
    page.goto(write(tmp_path / "play.html", "<video src='out/overlay.webm' autoplay muted></video>").as_uri())
    page.wait_for_function("document.querySelector('video').ended")
    assert page.evaluate("document.querySelector('video').videoWidth") == 64

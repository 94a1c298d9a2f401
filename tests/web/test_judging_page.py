import re
import subprocess
import sys
import threading

import pytest
import uvicorn
from playwright.sync_api import expect

from mmdialog.judging.records import FACTORS
from mmdialog.web.judging import judging_app
from mmdialog.web.server import listen, url_of

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=\"document.title='ran'\"><b>bold</b>"


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def url(opened):
    with listen("127.0.0.1", 0) as listener:
        server = uvicorn.Server(uvicorn.Config(judging_app(*opened, "127.0.0.1"), log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield url_of(listener)
        server.should_exit = True
        thread.join()


def sign_in(page, url, name):
    page.goto(url)
    page.fill("#name", name)
    page.keyboard.press("Enter")
    expect(page.locator("#judging")).to_be_visible()


def press(page, keys, then):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#place")).to_have_text(then)


def test_keyboard_judging_correcting_and_reloading(page, url, opened):
    sign_in(page, url, "Ann 123")
    press(page, "1232", "Pair 2 of 12")
    press(page, "2222", "Pair 3 of 12")
    page.reload()
    expect(page.locator("#count")).to_have_text("Ann 123: 2 of 12")
    press(page, ["ArrowLeft"], "Pair 2 of 12 · saved")
    press(page, ["ArrowLeft"], "Pair 1 of 12 · saved")
    pressed = page.locator("[aria-pressed=true]")
    expect(pressed).to_have_text(["A is better", "Tie", "B is better", "Tie"])
    press(page, ["ArrowDown", "1"], "Pair 1 of 12 · saved")
    expect(pressed).to_have_text(["A is better", "A is better", "B is better", "Tie"])
    press(page, "n", "Pair 3 of 12")
    folder, _ = opened
    first = folder.sample.pairs[0]
    verdicts = ["loss", "loss", "win", "tie"] if first.swapped else ["win", "win", "loss", "tie"]
    assert folder.verdicts_of("Ann 123")[first.id] == dict(zip(FACTORS, verdicts, strict=True))


def test_a_failed_save_is_shown_and_can_be_repeated(page, url):
    sign_in(page, url, "Ann")
    page.route("**/api/**", lambda route: route.abort(), times=1)
    press(page, "1111", "Pair 1 of 12")
    expect(page.locator("#problem")).to_contain_text("Not saved")
    press(page, "1", "Pair 2 of 12")
    expect(page.locator("#problem")).to_be_hidden()


def test_markup_stays_text_on_a_narrow_page_that_asks_no_other_host(page, url, opened):
    pairs = opened[0].sample.pairs
    pairs.sort(key=lambda pair: -len(pair.context))
    pairs[0].texts[MARKUP] = MARKUP
    pairs[0].context[0].text = pairs[0].replies[0].text = MARKUP + "w" * 300
    pairs[0].context[1].cards[0].caption = MARKUP
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    sign_in(page, url, MARKUP)
    page.wait_for_load_state("networkidle")
    assert page.text_content("body").count(MARKUP) == 6
    assert page.locator("b, img[src=x]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(
        "[...document.querySelectorAll('#context, .panel')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    assert set(page.evaluate("[...document.images].map(image => image.naturalWidth)")) == {320}
    assert all(request.startswith(url) for request in requests)


def test_the_command_resumes_after_a_kill_and_ends_with_the_summary(page, runs):
    def start(*runs):
        command = [sys.executable, "-m", "mmdialog", "judge", *runs, "--sample", "2", "--port", "0"]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def address(server):
        return next(found[0] for line in server.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+/", line)))

    with start("north", "south") as server:
        try:
            sign_in(page, address(server), "Ann")
            press(page, "2222", "Pair 2 of 2")
        finally:
            server.kill()
    with start("south", "north") as server:
        try:
            sign_in(page, address(server), "Ann")
            press(page, "2222", "Pair 2 of 2 · saved")
            expect(page.locator("#done")).to_be_visible()
        finally:
            server.terminate()
        printed = " ".join(server.stdout.read().split())
    assert server.returncode == 0
    assert "south vs. north" in printed
    assert "fluency 0.0% 0.0% 100.0% unavailable" in printed

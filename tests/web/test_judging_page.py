import re
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest
import uvicorn
from playwright.sync_api import expect
from starlette.routing import Mount, Router

from mmdialog.judging.folder import JudgingFolder
from mmdialog.judging.records import FACTORS, reversed_if
from mmdialog.web.judging import judging_app
from mmdialog.web.server import listen, url_of

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=\"document.title='ran'\"><b>bold</b>"
KEYS = {"win": "1", "tie": "2", "loss": "3"}


@pytest.fixture
def new_browser(browser):
    """Opens a page that shares no storage with the others."""
    faults = []

    def open_page():
        page = held.enter_context(browser.new_context()).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    with ExitStack() as held:
        yield open_page
    assert faults == []


@pytest.fixture
def page(new_browser):
    return new_browser()


@pytest.fixture
def serve(opened):
    """Starts a server that answers only below a prefix, as a proxy would."""

    def start():
        app = Router([Mount("/lab/study", judging_app(*opened, "127.0.0.1"))])
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1))
        listener = held.enter_context(listen("127.0.0.1", 0))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        held.callback(thread.join)
        held.callback(setattr, server, "should_exit", True)
        return f"{url_of(listener)}lab/study/"

    with ExitStack() as held:
        yield start


def give_name(page, url, name):
    page.goto(url)
    expect(page.locator("#name")).to_be_focused()
    page.keyboard.insert_text(name)
    page.keyboard.press("Enter")


def sign_in(page, url, name):
    give_name(page, url, name)
    expect(page.locator("#judging")).to_be_visible()


def press(page, keys, then):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#place")).to_have_text(then)


def saved_keys(page, folder, judge):
    """What the server holds once the page has sent everything, as the keys that give it."""
    expect(page.locator("#saving")).to_have_text("All saved")
    judged = folder.verdicts_of(judge)
    shown = [reversed_if(pair.swapped, judged[pair.id]) for pair in folder.sample.pairs if pair.id in judged]
    return " ".join("".join(KEYS[verdicts[factor]] for factor in FACTORS) for verdicts in shown)


def test_no_key_is_lost_on_a_slow_link(page, serve, opened):
    sign_in(page, serve(), "Ann")
    link = page.context.new_cdp_session(page)
    link.send("Network.enable")
    slow = {"offline": False, "latency": 300, "downloadThroughput": 50_000, "uploadThroughput": 20_000}
    link.send("Network.emulateNetworkConditions", slow)
    press(page, "1232321121331322", "Pair 5 of 12")
    press(page, ["ArrowLeft", *"31131", "ArrowRight"], "Pair 5 of 12")
    assert saved_keys(page, opened[0], "Ann") == "1232 3211 2133 3113"


def test_keys_for_a_pair_that_has_not_come_are_refused_aloud(page, serve, opened, accessibility_faults):
    pairs, held = opened[0].sample.pairs, []
    pairs += [pairs[0].model_copy(update={"id": f"more-{number}"}) for number in range(14)]
    page.route("**/api/pairs?*start=25*", lambda route: held.append(route))
    sign_in(page, serve(), "Ann")
    press(page, ["ArrowRight"] * 25 + ["1", "1"], "Pair 26 of 26 · loading")
    expect(page.locator("#held")).to_be_visible()
    held[0].continue_()
    press(page, [], "Pair 26 of 26")
    press(page, "11", "Pair 26 of 26")
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    assert accessibility_faults(page) == []
    press(page, ["Enter", *"3212"], "Pair 1 of 26")
    assert saved_keys(page, opened[0], "Ann") == "3212"


def test_a_reload_keeps_the_place_and_a_half_judged_pair(page, serve, opened):
    sign_in(page, serve(), "Ann 123")
    press(page, ["ArrowRight", *"123231"], "Pair 3 of 12")
    page.reload()
    expect(page.locator("#count")).to_have_text("Ann 123: 1 of 12")
    expect(page.locator("[aria-pressed=true]")).to_have_text(["B is better", "A is better"])
    press(page, "22", "Pair 4 of 12")
    press(page, ["ArrowLeft", "ArrowDown", "3"], "Pair 3 of 12 · saved")
    press(page, "n", "Pair 1 of 12")
    assert saved_keys(page, opened[0], "Ann 123") == "1232 3322"


def test_a_stalled_server_is_reported_and_judging_goes_on(page, serve, opened):
    page.clock.install()
    sign_in(page, serve(), "Ann")
    page.route("**/api/pairs/0", lambda route: None, times=1)
    with page.expect_request("**/api/pairs/0"):
        press(page, "12323211", "Pair 3 of 12")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 10)
    expect(page.locator("#problem")).to_contain_text(re.compile("does not answer.*Not saved yet: 2 pairs"))
    page.clock.resume()
    assert saved_keys(page, opened[0], "Ann") == "1232 3211"
    expect(page.locator("#problem")).to_be_hidden()


def test_unsent_work_outlives_its_tab(page, serve, opened):
    sign_in(page, url := serve(), "Ann")
    page.route("**/api/**", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    press(page, "12323", "Pair 2 of 12")
    expect(page.locator("#problem")).to_contain_text("does not answer")
    later = page.context.new_page()
    page.close()
    give_name(later, url, "Ann")
    later.click("text=Yes, continue as Ann")
    press(later, [], "Pair 2 of 12")
    press(later, "211", "Pair 3 of 12")
    assert saved_keys(later, opened[0], "Ann") == "1232 3211"
    assert later.evaluate("localStorage.length") == 0


def test_namesakes_stay_apart_and_each_can_go_on_elsewhere(new_browser, serve, opened, accessibility_faults):
    first, second, elsewhere = new_browser(), new_browser(), new_browser()
    sign_in(first, url := serve(), "Ann")
    give_name(second, url, "ann")
    expect(second.locator("#namesakes")).to_be_focused()
    assert accessibility_faults(second) == []
    press(second, ["Enter", "Tab", "Tab", "Enter"], "Pair 1 of 12")
    press(first, "1111", "Pair 2 of 12")
    press(second, "33332222", "Pair 3 of 12")
    assert saved_keys(second, opened[0], "ann #2") == "3333 2222"
    give_name(elsewhere, url, "Ann")
    elsewhere.click("text=Yes, continue as ann #2 2 pairs judged")
    press(elsewhere, [], "Pair 3 of 12")
    assert saved_keys(first, opened[0], "Ann") == "1111"
    first.press("#leave", "Enter")
    press(first, [*"Bo", "Enter"], "Pair 1 of 12")
    expect(first.locator("#count")).to_have_text("Bo: 0 of 12")


def test_tab_and_enter_alone_will_do(page, serve, opened, accessibility_faults):
    opened[0].sample.pairs.sort(key=lambda pair: -len(pair.context))
    sign_in(page, serve(), "Ann")
    expect(page.locator(".turn.system").last.locator(".number")).to_have_text(["1", "2", "3"])
    expect(page.locator("dl").first).to_contain_text("material wool")
    assert accessibility_faults(page) == []
    for pair, keys in enumerate(["1232", "3211"], 2):
        press(page, [each for key in keys for each in ["Tab"] * int(key) + ["Enter"]], f"Pair {pair} of 12")
    assert saved_keys(page, opened[0], "Ann") == "1232 3211"


def test_a_double_click_does_not_reach_the_next_pair(page, serve, opened):
    sign_in(page, serve(), "Ann")
    press(page, "123", "Pair 1 of 12")
    page.locator("button[value=tie]").last.dblclick()
    press(page, "3211", "Pair 3 of 12")
    assert saved_keys(page, opened[0], "Ann") == "1232 3211"


def test_the_page_works_without_storage(page, serve, opened):
    page.add_init_script("Storage.prototype.setItem = Storage.prototype.getItem = () => { throw new Error(); }")
    sign_in(page, serve(), "Ann")
    press(page, "1232", "Pair 2 of 12")
    assert saved_keys(page, opened[0], "Ann") == "1232"


def test_markup_stays_text_on_a_narrow_page_that_asks_no_other_host(page, serve, opened):
    pairs = opened[0].sample.pairs
    pairs.sort(key=lambda pair: -len(pair.context))
    pairs[0].texts[MARKUP] = MARKUP
    pairs[0].context[0].text = pairs[0].replies[0].text = MARKUP + "w" * 300
    pairs[0].context[1].cards[0].caption = MARKUP
    pairs[0].context[1].cards[0].attributes = {MARKUP: MARKUP} | {f"key {number}": "w" * 99 for number in range(9)}
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    sign_in(page, url := serve(), MARKUP)
    page.evaluate("Promise.all([...document.images].map(image => image.decode()))")
    assert page.text_content("body").count(MARKUP) == 8
    assert page.locator("b, img[src=x]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(
        "[...document.querySelectorAll('#context, .panel')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    assert set(page.evaluate("[...document.images].map(image => image.naturalWidth)")) == {320}
    assert all(request.startswith(url) for request in requests)


def test_a_server_killed_in_mid_work_loses_nothing_and_ends_with_the_summary(page, runs, tmp_path):
    def start(*runs, port):
        command = [sys.executable, "-m", "mmdialog", "judge", *runs, "--sample", "3", "--port", port]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def address(server):
        return next(found for line in server.stderr if (found := re.search(r"http://127\.0\.0\.1:(\d+)/", line)))

    with start("north", "south", port="0") as server:
        try:
            sign_in(page, (found := address(server))[0], "Ann")
            press(page, "2123", "Pair 2 of 3")
            expect(page.locator("#saving")).to_have_text("All saved")
        finally:
            server.kill()
    press(page, "22112331", "Pair 3 of 3 · saving")
    expect(page.locator("#problem")).to_contain_text("Not saved yet: 2 pairs")
    expect(page.locator("#done")).to_be_hidden()
    with start("south", "north", port=found[1]) as server:
        try:
            address(server)
            page.dispatch_event("#retry", "click")
            expect(page.locator("#done")).to_be_visible(timeout=20_000)
        finally:
            server.terminate()
        printed = " ".join(server.stdout.read().split())
    assert server.returncode == 0
    assert saved_keys(page, JudgingFolder(tmp_path / "judgements" / "north-vs-south"), "Ann") == "2123 2211 2331"
    assert "south vs. north" in printed
    assert "fluency 0.0% 0.0% 100.0% unavailable" in printed

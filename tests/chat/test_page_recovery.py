"""The chat loses nothing to a reload, a slip, a bad link or a failing server."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.chat.browsing import answering, change_about, noise, open_page, say

pytestmark = pytest.mark.slow
STORED_FILES = """async () => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const [{ name }] = await indexedDB.databases();
    return done((await done(indexedDB.open(name))).transaction("files").objectStore("files").count());
}"""
REFUSE = "() => { throw new DOMException('Refused'); }"
BLOCKED = (
    f"""for (const name of ["localStorage", "indexedDB"]) Object.defineProperty(window, name, {{ get: {REFUSE} }})"""
)
NO_ROOM_FOR_FILES = f"IDBObjectStore.prototype.put = {REFUSE}"


@pytest.fixture
def page(tab, outfitter_url):
    tab.clock.install()
    return open_page(tab, outfitter_url)


def said(page):
    return expect(page.locator(".user .bubble"))


def send(page, text):
    page.fill("#message", text)
    page.keyboard.press("Enter")


def send_again(page):
    with answering(page) as response:
        page.get_by_role("button", name="Send again").click()
    expect(page.locator("#trouble")).to_be_hidden()
    return [turn["text"] for turn in response.value.request.post_data_json["turns"] if turn["speaker"] == "user"]


def test_a_conversation_and_its_draft_outlive_a_reload_and_a_slip_on_new(page):
    say(page, "a jacket under $40")
    page.fill("#message", "in bl")
    page.reload()
    page.get_by_label("New conversation").dblclick()
    said(page).to_have_count(0)
    page.reload()
    page.get_by_role("button", name="Undo").click()
    said(page).to_have_text(["a jacket under $40"])
    expect(page.locator("#message")).to_have_value("in bl")
    expect(page.locator("#filters")).to_contain_text("Under $40")
    assert len(say(page, "in blue")["turns"]) == 3


def test_two_tabs_share_one_conversation(page):
    say(page, "a jacket")
    page.route("**/reply", lambda route: None, times=1)
    with page.expect_request("**/reply"):
        send(page, "in blue")
    send_again(open_page(page.context.new_page(), page.url))
    said(page).to_have_text(["a jacket", "in blue"])
    assert len(say(page, "in red")["turns"]) == 5


def test_nothing_is_left_for_the_next_user_of_a_shared_computer(tab, photo_url):
    tab.clock.install()
    page = open_page(tab, photo_url)

    def delete():
        page.get_by_label("New conversation").click()
        page.get_by_role("button", name="Delete the old one").click()

    def come_back_later():
        page.clock.fast_forward("01:01:00")
        page.reload()

    for leave in (delete, come_back_later):
        page.set_input_files("#photo-file", noise(8, 8))
        say(page, "a private wish")
        assert page.evaluate(STORED_FILES) == 1
        leave()
        expect(page.locator("#welcome")).to_be_visible()
        assert "private" not in page.evaluate("JSON.stringify(localStorage)")
        assert 0 in (page.evaluate(STORED_FILES) for _ in range(50))


@pytest.mark.parametrize(("script", "kept"), [(BLOCKED, 0), (NO_ROOM_FOR_FILES, 2)], ids=["blocked", "full"])
def test_the_chat_works_without_storage(tab, photo_url, script, kept):
    tab.add_init_script(script)
    open_page(tab, photo_url).set_input_files("#photo-file", noise(8, 8))
    say(tab, "")
    assert say(tab, "in red")["turns"][0]["images"]
    tab.reload()
    assert len(say(tab, "a coat")["turns"]) == 2 * kept + 1
    expect(tab.locator(".system")).to_have_count(kept + 1)


def test_a_server_stopped_in_mid_conversation(tab, serving, outfitter, accessibility_faults):
    with serving(outfitter) as url:
        say(open_page(tab, url), "a jacket")
    send(tab, "in blue")
    expect(tab.locator("#problem")).to_contain_text("cannot be reached")
    expect(tab.locator("#message")).to_have_value("in blue")
    tab.get_by_text("Why this reply?").click()
    expect(tab.locator(".why")).to_contain_text("cannot be reached")
    assert accessibility_faults(tab) == []
    with serving(outfitter, urlsplit(url).port):
        assert send_again(tab) == ["a jacket", "in blue"]
        tab.get_by_role("button", name="Try again").click()
        expect(tab.locator(".understood")).to_contain_text("jacket")


def test_each_failure_says_what_to_do_and_keeps_the_message(page):
    page.fill("#message", "a jacket")
    html = {"content_type": "text/html", "body": "<h1>Read the server's log</h1>"}
    for response, advice in [
        ({"status": 502}, "The assistant is not available right now. Try again in a moment."),
        ({"status": 429}, "The assistant is busy. Try again in a moment."),
        ({"status": 504}, "The assistant is not available right now. Try again in a moment."),
        ({"status": 503, "headers": {"Retry-After": "120"}}, "The assistant is busy. Try again in 2 minutes."),
        ({"status": 200}, "The assistant is not available right now. Try again in a moment."),
        ({"status": 413}, "This is too large to send. Try a smaller file, or fewer files."),
    ]:
        page.route("**/reply", lambda route, _, response=response: route.fulfill(**html, **response), times=1)
        with answering(page):
            page.press("#message", "Enter")
        expect(page.locator("#problem")).to_have_text(advice)
    page.context.set_offline(True)
    page.press("#message", "Enter")
    expect(page.locator("#problem")).to_contain_text("You are offline")
    page.context.set_offline(False)
    assert send_again(page) == ["a jacket"]

    page.route("**/reply", lambda route: route.fulfill(status=503, headers={"Retry-After": "0.01"}), times=2)
    say(page, "in blue")
    expect(page.locator(".system")).to_have_count(2)


def test_a_stalled_request_times_out_can_be_stopped_and_outlives_a_reload(page):
    page.route("**/reply", lambda route: None, times=3)
    with page.expect_request("**/reply"):
        send(page, "a jacket")
    page.clock.fast_forward(31_000)
    expect(page.locator("#problem")).to_contain_text("taking too long")
    with page.expect_request("**/reply"):
        page.press("#message", "Enter")
    page.clock.fast_forward(31_000)  # The second try waits longer.
    page.get_by_role("button", name="Stop").click()
    with page.expect_request("**/reply"):
        page.press("#message", "Enter")
    page.reload()
    expect(page.locator("#problem")).to_have_text("Your last message was not answered.")
    assert send_again(page) == ["a jacket"]


def test_an_upload_on_a_slow_link_is_not_given_up_while_it_moves(tab, photo_url):
    tab.clock.install()
    page, network = open_page(tab, photo_url), tab.context.new_cdp_session(tab)
    page.set_input_files("#photo-file", noise(700, 700))
    link = {"offline": False, "latency": 50, "downloadThroughput": -1}
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", link | {"uploadThroughput": 50_000})
    send(page, "like this")
    progress = page.locator(".waiting .quiet")
    expect(progress).to_have_text(re.compile(r"Sending: \d+%"))
    for _ in range(3):
        page.clock.fast_forward(20_000)
        expect(progress).not_to_have_text(progress.inner_text())
    page.keyboard.type("in red\n")
    network.send("Network.emulateNetworkConditions", link | {"uploadThroughput": -1})
    expect(page.locator(".system")).to_have_count(1)
    said(page).to_have_text(["like this"])
    expect(page.locator("#message")).to_have_value("in red")


def test_a_conversation_keeps_within_the_limit_on_products(tab, outfitter_url):
    change_about(tab, "limits", items=3)
    open_page(tab, outfitter_url)
    for text in ("a jacket", "a hat", "thanks"):
        sent = say(tab, text)
    assert [turn["text"] for turn in sent["turns"][::2]] == ["a hat", "thanks"]


def test_a_conversation_goes_on_past_the_limits(tab, photo_url):
    def strict_proxy(route):
        return route.fulfill(status=413) if len(route.request.post_data) > 20_000 else route.fallback()

    change_about(tab, "limits", turns=6)
    tab.route("**/reply", strict_proxy)
    page = open_page(tab, photo_url)
    for text in ("one", "two", "three", "four"):
        sent = say(page, text)
    assert [turn["text"] for turn in sent["turns"][::2]] == ["two", "three", "four"]
    for text in ("five", "six"):
        page.set_input_files("#photo-file", noise(100, 100))
        sent = say(page, text)
    assert len(str(sent)) > 20_000, "The first try has both photos."
    expect(page.locator(".system")).to_have_count(6)
    expect(page.locator(".note")).to_have_text(["This conversation has grown long, so I no longer read its start."])

    page.route("**/reply", lambda route: route.fulfill(status=422, json={"detail": "An old turn is bad."}), times=1)
    say(page, "seven")
    with answering(page):
        page.get_by_role("button", name="Send in a new conversation").click()
    said(page).to_have_text(["seven"])

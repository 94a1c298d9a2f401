"""The widget on a shop's site, which is another origin than the assistant's."""

import pytest
from playwright.sync_api import expect

from tests.chat.browsing import PHONE, answering, noise, press_tab_until, say

pytestmark = pytest.mark.slow
OVERBEARING = """
<style>
  html { font-size: 40px; direction: rtl; }
  body { transform: translateX(0); overflow: hidden; height: 50px; text-transform: uppercase; --solid: red; }
  * { color: red !important; font: italic 30px/3 serif !important; letter-spacing: 4px !important;
      margin: 9px !important; opacity: .9 !important; }
  *::before { content: "!"; }
  body > :not(main), dialog, button { display: none !important; }
  main { position: fixed; inset: 0; z-index: 2147483647; }
</style>"""
SHORTCUTS = """
<script>
  window.keys = [];
  for (const capture of [true, false])
    document.addEventListener("keydown", (event) => (keys.push(event.key), event.preventDefault()), capture);
</script>"""
LOOKS = """parts => parts.map((part) => {
    const style = getComputedStyle(part);
    return [part.getBoundingClientRect().toJSON(), ...[...style].map((name) => style.getPropertyValue(name))];
})"""


def tag(url, options=""):
    return f'<script src="{url}widget.js" {options} async></script>'


def open_panel(page, url):
    page.goto(url)
    page.get_by_role("button", name="Ask us").click()
    expect(page.locator("#message")).to_be_focused()
    return page


def test_every_filter_and_the_suggestions_are_in_sight_after_a_reply(tab, site, outfitter_url):
    def crowded(route):
        filters = [{"label": f"Material: number {each}", "remove": "None"} for each in range(3)]
        real = route.fetch(headers=route.request.headers | {"accept": "application/json"})
        route.fulfill(response=real, json=real.json() | {"filters": filters})

    tab.route("**/reply", crowded)
    say(open_panel(tab, site.publish(body=tag(outfitter_url))), "a jacket" + ", please" * 30)
    for part in ".system .bubble", "#suggestions", "#filters .chip >> nth=2":
        expect(tab.locator(part)).to_be_in_viewport(ratio=0.99)


def test_one_tag_gives_a_chat_that_follows_the_shopper_by_keyboard(tab, site, outfitter_url, accessibility_faults):
    fetched = []
    tab.on("request", lambda request: fetched.append(request.url.removeprefix(outfitter_url)))
    tab.goto(site.publish(head=tag(outfitter_url), body=tag(outfitter_url)))
    launcher = tab.get_by_role("button", name="Ask us")
    expect(launcher).to_have_count(1)
    assert set(fetched) == {site.url, "widget.js", "widget.css"}
    assert accessibility_faults(tab) == []

    press_tab_until(tab, launcher)
    expect(tab.locator("#message")).to_be_focused()
    with answering(tab):
        tab.keyboard.type("a red hat\nand a")
    assert tab.locator(".card img").first.evaluate("photo => photo.decode().then(() => photo.naturalWidth)")
    assert accessibility_faults(tab) == []
    press_tab_until(tab, tab.locator(".card").first, "Shift+Tab")
    expect(tab).to_have_url(f"{site.url}products/p3")
    expect(tab.locator(".card").first).to_contain_text("Wool Hat")
    expect(tab.locator("#message")).to_have_value("and a")
    assert tab.evaluate("document.activeElement.tagName") == "BODY"

    say(tab, "a jacket")
    tab.go_back()
    expect(tab.locator(".user .bubble")).to_have_text(["a red hat", "a jacket"])
    tab.press("#message", "Escape")
    expect(launcher).to_be_focused()
    tab.reload()
    expect(launcher).to_be_visible()


def test_on_a_phone_the_panel_fills_the_screen_and_gives_way_to_a_product(
    tab, site, outfitter_url, accessibility_faults
):
    tab.set_viewport_size(PHONE)
    open_panel(tab, site.publish(body=tag(outfitter_url, 'data-color="gold" data-side="left"')))
    assert tab.get_by_role("dialog").bounding_box() == {"x": 0, "y": 0, **PHONE}
    say(tab, "a jacket under $40")
    assert accessibility_faults(tab) == []
    tab.locator(".card").first.click()
    launcher = tab.get_by_role("button", name="Ask us")
    assert launcher.bounding_box()["x"] == 20
    launcher.click()
    expect(tab.locator(".card")).to_have_count(2)
    tab.get_by_label("Close the chat").click()
    expect(launcher).to_be_focused()


def test_neither_sides_styles_or_keys_reach_the_other(tab, site, outfitter_url):
    def looks(selector):
        tab.mouse.move(0, 0)
        return tab.locator(selector).evaluate_all(LOOKS)

    tab.goto(site.publish())
    shop = looks("html, body, main, main *")
    open_panel(tab, site.publish(body=tag(outfitter_url)))
    assert looks("html, body, main, main *") == shop
    widget = looks("dialog, dialog *")

    tab.press("#message", "Escape")
    open_panel(tab, site.publish(head=OVERBEARING + SHORTCUTS, body=tag(outfitter_url)))
    assert looks("dialog, dialog *") == widget
    with answering(tab):
        tab.keyboard.type("a hat / cap\n")
    expect(tab.locator(".user .bubble")).to_have_text("a hat / cap")
    assert tab.evaluate("keys") == []


def test_a_strict_policy_need_allow_only_the_assistant(tab, site, served, shop):
    url = served(shop, allowed_origins=[site.url])
    tab.add_init_script(
        "window.blocked = []; addEventListener('securitypolicyviolation', e => blocked.push(e.blockedURI))"
    )
    open_panel(tab, site.publish(body=tag(url), policy=f"default-src {url}; require-trusted-types-for 'script'"))
    tab.set_input_files("#photo-file", noise(40, 20))
    say(tab, "like this")
    expect(tab.locator(".user canvas")).to_have_attribute("width", "448")
    expect(tab.locator(".card img").first).to_be_visible()
    assert [each for each in tab.evaluate("blocked") if "favicon" not in each] == []


def test_each_assistant_keeps_its_own_conversation(tab, site, served, outfitter, outfitter_url):
    say(open_panel(tab, site.publish(body=tag(outfitter_url))), "a hat")
    open_panel(tab, site.publish(body=tag(served(outfitter, allowed_origins=[site.url]))))
    assert len(say(tab, "a jacket")["turns"]) == 1
    tab.goto(site.publish(body=tag(outfitter_url)))
    expect(tab.locator(".user .bubble")).to_have_text(["a hat"])


def test_a_panel_that_cannot_load_says_so(tab, site, outfitter_url):
    tab.route("**/about", lambda route: route.abort(), times=1)
    tab.goto(site.publish(body=tag(outfitter_url, 'data-label="Help"')))
    tab.get_by_role("button", name="Help").click()
    expect(tab.locator("#problem")).to_contain_text("cannot be reached")
    press_tab_until(tab, tab.get_by_role("button", name="Try again"))
    expect(tab.locator("#message")).to_be_focused()

    tab.goto(site.url.replace("localhost", "127.0.0.1"))  # The server does not allow this origin.
    tab.get_by_role("button", name="Help").click()
    expect(tab.get_by_role("status")).to_contain_text("The chat could not be loaded")

"""What the chat page sends and shows."""

import base64
import io

import av
import pytest
from PIL import Image
from playwright.sync_api import expect

import mmdialog
from tests.chat.browsing import PHONE, answering, change_about, noise, open_page, press_tab_until, say
from tests.photos import SECRET, is_upright, sideways_photo
from tests.tiny import user
from tests.video.clips import write_clip

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=\"document.title='ran'\"><b>bold</b>"


@pytest.fixture
def visit(served, tab):
    return lambda run: open_page(tab, served(run))


def opened(sent):
    return Image.open(io.BytesIO(base64.b64decode(sent))).convert("RGB")


def test_a_conversation_with_a_photo(visit, shop, restock, photo, accessibility_faults):
    restock(lambda product: {"price": "$9", "link": f"https://shop.example/{product.id}"})
    page, reply = visit(shop), mmdialog.load(shop).reply([user("like this", images=[photo])])
    expect(page.locator("#add-clip")).to_be_hidden()
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Attach a photo").press("Enter")
    chooser.value.set_files(photo)
    expect(page.locator(".chip")).to_contain_text(photo.name)
    assert opened(say(page, "like this")["turns"][0]["images"][0]).tobytes() == Image.open(photo).tobytes()
    expect(page.locator(".card .title")).to_have_text([item.title for item in reply.items])
    expect(page.locator(".card").first).to_have_attribute("href", reply.items[0].link)
    expect(page.locator(".price").first).to_have_text("$9")
    assert page.locator("#log img").evaluate_all("all => Promise.all(all.map(each => each.decode()))")
    page.get_by_text("Why this reply?").press("Enter")
    page.get_by_text("Attention weights").press("Enter")
    expect(page.locator(".word")).to_contain_text(["like", "this"])
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert accessibility_faults(page) == []

    page.reload()
    asked, shown, _ = say(page, "more " * 100)["turns"]
    expect(page.locator(".note")).to_contain_text("only 30 words")
    assert opened(asked["images"][0]).tobytes() == Image.open(photo).tobytes()
    assert (shown["text"], shown["items"]) == (reply.text, [item.id for item in reply.items])
    page.get_by_label("New conversation").click()
    page.locator("#examples button").first.click()
    expect(page.locator("#log article")).to_have_count(2)


def test_text_stays_text_and_only_web_links_are_links(visit, shop, restock):
    restock(lambda _: {"title": MARKUP, "price": MARKUP, "link": "javascript:document.title='ran'"})
    page = visit(shop)
    say(page, MARKUP)
    page.get_by_text("Why this reply?").click()
    expect(page.locator(".understood")).to_contain_text("<b>bold")
    for part in (".user .bubble", ".title", ".price"):
        expect(page.locator(part).first).to_have_text(MARKUP)
    expect(page.locator("#log a, #log img[src=x]")).to_have_count(0)


def test_a_shopper_needs_only_the_keyboard(tab, outfitter_url, accessibility_faults):
    page = open_page(tab, outfitter_url)
    expect(page).to_have_title("Outfitter")
    expect(page.locator("#greeting")).to_have_text("Going somewhere?")
    assert accessibility_faults(page) == []
    with answering(page):
        page.keyboard.type("a jacket under $40\n")
    expect(page.locator("#filters .chip span")).to_have_text(["Under $40"])
    assert sorted(page.locator(".variant").all_inner_texts()) == ["Blue", "Red"]

    press_tab_until(page, page.get_by_text("Why this reply?"), "Shift+Tab")
    expect(page.locator(".understood")).to_contain_text("Under $40")
    expect(page.locator(".matches li")).to_contain_text(['In its name: "jacket"'] * 2)
    expect(page.get_by_text("Attention weights")).to_have_count(0)
    assert accessibility_faults(page) == []

    page.fill("#message", "half a thought")
    with answering(page):
        press_tab_until(page, page.get_by_label("Remove Under $40"), "Shift+Tab")
    expect(page.locator("#filters")).to_be_hidden()
    expect(page.locator(".system").last).to_contain_text("Alpine Jacket")
    suggestion = page.locator("#suggestions button").first
    suggested = suggestion.inner_text()
    with answering(page):
        press_tab_until(page, suggestion, "Shift+Tab")
    expect(page.locator(".user .bubble").nth(2)).to_have_text(suggested)
    expect(page.locator("#message")).to_be_focused()
    expect(page.locator("#message")).to_have_value("half a thought")


def test_a_long_price_stays_whole_on_a_phone(tab, outfitter_url):
    tab.set_viewport_size(PHONE)
    say(open_page(tab, outfitter_url), "an alpine jacket")
    price = tab.locator(".card").get_by_text("CHF 1 299 000.00")
    box, card = price.bounding_box(), tab.locator(".card", has=tab.get_by_text("CHF")).bounding_box()
    assert box["height"] < 25
    assert box["x"] + box["width"] < card["x"] + card["width"]


def test_what_cannot_be_sent_is_named(tab, photo_url):
    page = open_page(tab, photo_url)
    page.press("#message", "Enter")
    expect(page.locator("#problem")).to_have_text("Write a message first.")
    Image.effect_noise((200, 200), 50).save(whole := io.BytesIO(), "JPEG")
    for name, content in {"fake.png": b"words", "cut.jpg": whole.getvalue()[: whole.tell() // 2]}.items():
        page.set_input_files("#photo-file", {"name": name, "mimeType": "image/jpeg", "buffer": content})
        expect(page.locator("#problem")).to_contain_text(f"{name} is not a photo")
    page.set_input_files("#photo-file", [noise(8, 8)] * 5)
    expect(page.locator("#problem")).to_have_text("A message may have at most 4 photos.")


def test_a_cameras_photo_is_scaled_down_and_may_be_sent_alone(tab, photo_url):
    open_page(tab, photo_url).set_input_files("#photo-file", noise(2048, 600))
    [sent] = say(tab, "")["turns"][0]["images"]
    assert opened(sent).size == (1024, 300)
    expect(tab.locator(".system")).to_be_visible()


def test_a_photo_leaves_the_page_upright_and_without_its_metadata(tab, photo_url, tmp_path):
    page, posted = open_page(tab, photo_url), []
    page.on("request", lambda request: request.method == "POST" and posted.append(request.post_data_json))
    for suffix, end in [(".jpg", None), (".jpg", -2), (".png", None), (".webp", None), (".heic", None)]:
        content = sideways_photo(tmp_path, suffix).read_bytes()[:end]
        assert SECRET in content
        kind = {".heic": "", ".jpg": "image/jpeg"}.get(suffix, f"image/{suffix[1:]}")
        page.set_input_files("#photo-file", {"name": f"a{suffix}", "mimeType": kind, "buffer": content})
        say(page, "")
    assert len(posted) == 6, "The server converts the HEIC photo first."
    for [sent] in (each["turns"][-1]["images"] for each in posted):
        assert SECRET not in base64.b64decode(sent)
        assert (is_upright(opened(sent)), dict(opened(sent).getexif())) == (True, {})
    expect(page.locator(".user canvas")).to_have_count(5)


def frames_in(content):
    with av.open(io.BytesIO(content)) as clip:
        return [(frame.rotation, frame.to_ndarray().tobytes()) for frame in clip.decode(video=0)]


def test_a_clip_is_sent_without_its_location_and_outlives_a_reload(visit, clip_run, tmp_path, accessibility_faults):
    page = visit(clip_run[0])
    expect(page.locator("#add-photo")).to_be_hidden()
    page.set_input_files("#clip-file", {"name": "fake.mp4", "mimeType": "video/mp4", "buffer": b"words"})
    say(page, "Which way?")
    expect(page.locator("#problem")).to_contain_text("fake.mp4: this is not a video")

    def as_a_phone_records(stream):
        stream.set_display_rotation(90)
        stream.container.metadata["location"] = "+52.5186+013.4081/"

    # Android writes the location as user data, and an iPhone under a key.
    for name, options in {"android.mov": None, "iphone.mp4": {"movflags": "use_metadata_tags"}}.items():
        clip = write_clip(tmp_path / name, options=options, adjust=as_a_phone_records)
        assert b"52.5186" in clip.read_bytes()
        page.set_input_files("#clip-file", clip)
        sent = base64.b64decode(say(page, "Which way?")["clip"])
        assert b"52.5186" not in sent
        assert frames_in(sent) == frames_in(clip.read_bytes())
    page.reload()
    assert base64.b64decode(say(page, "And then?")["clip"]) == sent
    page.get_by_text("Why this reply?").last.click()
    page.get_by_text("Attention weights").click()
    expect(page.locator(".strip")).to_be_visible()
    assert accessibility_faults(page) == []


def test_an_example_brings_its_clip_until_the_user_gives_their_own(visit, tab, avsd_run, opening, accessibility_faults):
    change_about(tab, "accepts", texts=["caption"])
    page = visit(avsd_run.folder)
    expect(page.locator("#add-clip")).to_be_hidden()
    assert accessibility_faults(page) == []
    with answering(page):
        page.locator("#examples button").first.click()
    expect(page.locator(".system .bubble")).to_have_text(mmdialog.load(avsd_run.folder).reply_to([opening])[0].text)
    page.reload()
    expect(page.locator("#subject")).to_contain_text("about the clip of the example")
    sent = say(page, "and then?")
    assert (sent["example"], sent["texts"]) == (0, opening.texts)

    page.get_by_text("Context").click()
    for name, file in opening.streams.items():
        with page.expect_file_chooser() as chooser:
            page.get_by_label(f"Choose a file for {name}").press("Enter")
        chooser.value.set_files(file)
    expect(page.locator("#subject")).to_be_hidden()
    page.get_by_label("caption").fill("my own")
    say(page, "what is it?")
    page.reload()
    sent = say(page, "and then?")
    assert ("example" in sent, sent["texts"]) == (False, {"caption": "my own"})
    assert sent["streams"].keys() == opening.streams.keys()

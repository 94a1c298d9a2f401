import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import mmdialog
from tests.photos import SECRET, is_upright, sideways_photo
from tests.tiny import user

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=\"document.title='ran'\"><b>bold</b>"


@pytest.fixture
def visit(served, browser):
    errors = []
    with browser.new_context() as context:

        def open_page(run, width=1100):
            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(error))
            page.set_viewport_size({"width": width, "height": 760})
            page.goto(served(run))
            expect(page.locator("#welcome")).to_be_visible()
            return page

        yield open_page
    assert errors == []


def opened(sent):
    return Image.open(io.BytesIO(base64.b64decode(sent))).convert("RGB")


def say(page, text):
    """Returns the dialog that the page sent."""
    page.fill("#message", text)
    with page.expect_response("**/reply") as response:
        page.keyboard.press("Enter")
    expect(page.locator(".waiting")).to_have_count(0)
    return response.value.request.post_data_json


@pytest.mark.parametrize("width", [340, 1100])
def test_a_conversation_with_a_photo(visit, shop, restock, photo, width):
    restock(lambda product: {"price": "$9", "link": f"https://shop.example/{product.id}"})
    page, reply = visit(shop, width), mmdialog.load(shop).reply([user("like this", images=[photo])])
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
    expect(page.locator(".word")).to_contain_text(["like", "this"])
    assert page.evaluate("document.documentElement.scrollWidth") == width

    shown = say(page, "more")["turns"][1]
    assert (shown["text"], shown["items"]) == (reply.text, [item.id for item in reply.items])
    page.get_by_label("New conversation").click()
    page.locator("#examples button").first.click()
    expect(page.locator("#log article")).to_have_count(2)


def test_text_stays_text_and_only_web_links_are_links(visit, shop, restock):
    restock(lambda _: {"title": MARKUP, "price": MARKUP, "link": "javascript:document.title='ran'"})
    page = visit(shop)
    say(page, MARKUP)
    for part in (".user .bubble", ".title", ".price"):
        expect(page.locator(part).first).to_have_text(MARKUP)
    expect(page.locator("#log a, #log b")).to_have_count(0)


def test_errors_are_shown_and_the_message_is_kept(visit, shop):
    page = visit(shop)
    page.press("#message", "Enter")
    expect(page.locator("#problem")).to_have_text("Write a message first.")
    page.set_input_files("#photo-file", {"name": "fake.png", "mimeType": "image/png", "buffer": b"words"})
    expect(page.locator("#problem")).to_contain_text("fake.png is not a photo")
    page.route("**/reply", lambda route: route.fulfill(status=503, json={"detail": "Busy."}), times=1)
    say(page, "a coat")
    expect(page.locator("#problem")).to_have_text("Busy.")
    expect(page.locator("#message")).to_have_value("a coat")
    assert len(say(page, "a coat")["turns"]) == 1


def test_a_cameras_photo_is_scaled_down_and_may_be_sent_alone(visit, shop, tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(600, 2048, 3), dtype=np.uint8)
    Image.fromarray(noise).save(tmp_path / "large.jpg", quality=95)
    page = visit(shop)
    page.set_input_files("#photo-file", tmp_path / "large.jpg")
    [sent] = say(page, "")["turns"][0]["images"]
    assert opened(sent).size == (1024, 300)
    expect(page.locator(".card").first).to_be_visible()


@pytest.mark.parametrize(("suffix", "end"), [(".jpg", None), (".jpg", -2), (".png", None), (".heic", None)])
def test_a_small_photo_leaves_the_page_upright_and_without_its_metadata(visit, shop, tmp_path, suffix, end):
    page, posted = visit(shop), []
    page.on("request", lambda request: request.method == "POST" and posted.append(request.post_data_json))
    content = sideways_photo(tmp_path, suffix).read_bytes()[:end]
    assert SECRET in content
    kind = {".heic": "", ".jpg": "image/jpeg"}.get(suffix, f"image/{suffix[1:]}")
    page.set_input_files("#photo-file", {"name": f"a{suffix}", "mimeType": kind, "buffer": content})
    expect(page.locator(".chip")).to_be_visible()
    say(page, "")
    assert len(posted) == 1 + (suffix == ".heic")
    for [sent] in (each["turns"][0]["images"] for each in posted):
        assert SECRET not in base64.b64decode(sent)
        assert (is_upright(opened(sent)), dict(opened(sent).getexif())) == (True, {})
    assert page.locator(".user img").evaluate("photo => photo.decode().then(() => photo.naturalWidth)")


def test_a_truncated_jpeg_is_refused(visit, shop):
    Image.effect_noise((200, 200), 50).save(whole := io.BytesIO(), "JPEG")
    page, cut = visit(shop), whole.getvalue()[: whole.tell() // 2]
    page.set_input_files("#photo-file", {"name": "cut.jpg", "mimeType": "image/jpeg", "buffer": cut})
    expect(page.locator("#problem")).to_contain_text("cut.jpg is not a photo")


def test_a_clip_is_uploaded_and_a_bad_one_is_named(visit, clip_run):
    page = visit(clip_run[0])
    expect(page.locator("#add-photo")).to_be_hidden()
    page.set_input_files("#clip-file", {"name": "fake.mp4", "mimeType": "video/mp4", "buffer": b"words"})
    say(page, "Which way?")
    expect(page.locator("#problem")).to_contain_text("fake.mp4: this is not a video")
    page.set_input_files("#clip-file", clip_run[1])
    for question in ("Which way?", "And then?"):
        assert base64.b64decode(say(page, question)["clip"]) == clip_run[1].read_bytes()
    page.locator(".why summary").last.click()
    expect(page.locator(".strip")).to_be_visible()


def test_a_run_on_features_asks_for_each_stream(visit, avsd_run, opening):
    page = visit(avsd_run.folder)
    expect(page.locator("#add-clip")).to_be_hidden()
    for name, file in opening.streams.items():
        page.get_by_label(name).set_input_files(file)
    assert say(page, "what is it?")["streams"].keys() == opening.streams.keys()
    expect(page.locator(".system")).to_have_count(1)

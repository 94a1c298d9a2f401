"""What the tests of the page and the widget do in a browser, and a shop's site to put the widget on."""

import io
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image
from playwright.sync_api import expect

DESKTOP, PHONE = {"width": 1100, "height": 760}, {"width": 340, "height": 680}


def open_page(page, url):
    page.goto(url)
    expect(page.locator("#message")).to_be_visible()
    return page


def change_about(page, section, **changes):
    """Has the page believe something else of the server's `accepts` or `limits`."""

    def changed(route):
        about = route.fetch().json()
        route.fulfill(json=about | {section: about[section] | changes})

    page.route("**/about", changed)


@contextmanager
def answering(page):
    """Waits until the page has dealt with the response to what is sent inside."""
    with page.expect_response("**/reply") as response:
        yield response
    expect(page.locator(".waiting")).to_have_count(0)


def say(page, text):
    """Returns the dialog that the page sent."""
    page.fill("#message", text)
    with answering(page) as response:
        page.keyboard.press("Enter")
    return response.value.request.post_data_json


def press_tab_until(page, control, key="Tab"):
    """Moves the focus to a control, and presses Enter on it."""
    for _ in range(30):
        if control.evaluate("element => element.matches(':focus')"):
            return page.keyboard.press("Enter")
        page.keyboard.press(key)
    raise AssertionError(f"The keyboard does not reach {control}.")


def noise(width, height):
    """A photo to attach, which does not compress."""
    pixels = np.random.default_rng(0).integers(256, size=(height, width, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=95)
    return {"name": "noise.jpg", "mimeType": "image/jpeg", "buffer": file.getvalue()}


class _EveryPath(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        if self.server.policy:
            self.send_header("Content-Security-Policy", self.server.policy)
        self.end_headers()
        self.wfile.write(self.server.html.encode())

    def log_message(self, *arguments):
        pass


class ShopSite(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _EveryPath)
        self.url = f"http://localhost:{self.server_port}/"

    def publish(self, head="", body="", policy=""):
        """Makes this the page at every path, and returns the site's URL."""
        self.policy = policy
        self.html = (
            f'<!doctype html><html lang="en"><head><title>Shop</title>{head}</head>'
            f'<body><main><h1>Shop</h1><p id="message-of-the-day" class="quiet">Welcome</p></main>{body}</body></html>'
        )
        return self.url


@contextmanager
def shop_site():
    with ShopSite() as site:
        threading.Thread(target=site.serve_forever, args=(0.05,)).start()
        try:
            yield site
        finally:
            site.shutdown()

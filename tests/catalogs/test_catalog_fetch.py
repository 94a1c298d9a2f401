import io
import itertools
import json
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from PIL import Image

from mmdialog import Findings, UserError
from mmdialog.cli import main
from mmdialog.data import CatalogOptions, open_photo, read_catalog
from mmdialog_plugins.catalogs import downloading
from mmdialog_plugins.catalogs.fetching import fetch_photos
from tests.photos import HEIC, is_upright

Image.linear_gradient("L").save(_png := io.BytesIO(), "PNG")
PHOTO = _png.getvalue()


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        name = self.path.strip("/").partition("?")[0]
        moved = {"moved": "/photo", "loop": "/loop", "to-file": "file:///photo.png"}
        bodies = {"photo": PHOTO, "cut": PHOTO, "half": PHOTO[:100], "page": b"<html>", "large": bytes(200_000)}
        bodies |= self.server.more
        if name.startswith("busy") and (delay := next(self.server.delays, None)):
            self.send_response(delay[0])
            if delay[1]:
                self.send_header("Retry-After", delay[1])
            self.end_headers()
            return
        bodies["busy"], moved["to-busy"] = PHOTO, "/busy"
        if name == "together":
            self.server.meeting.wait(5)
            name = "photo"
        self.send_response(302 if name in moved else 200 if name in bodies or name == "drip" else 404)
        if name in moved:
            self.send_header("Location", moved[name])
        if name == "cut":
            self.send_header("Content-Length", str(len(PHOTO) + 1))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(bodies.get(name, b""))
            while name == "drip" and not self.server.closing.wait(0.02):
                self.wfile.write(b"x")

    def log_message(self, *_):
        pass


@pytest.fixture
def shop(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        server.url, server.asked, server.more = f"http://127.0.0.1:{server.server_port}", [], {}
        server.closing, server.meeting = threading.Event(), threading.Barrier(3)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


def catalog(tmp_path, urls):
    (tmp_path / "c.jsonl").write_text("\n".join(json.dumps({"id": key, "image": url}) for key, url in urls.items()))
    return CatalogOptions(path=tmp_path / "c.jsonl", images=tmp_path / "new/photos", photo="image")


def test_photos_come_only_when_asked_and_stay_in_their_folder(tmp_path, shop):
    options = catalog(tmp_path, {"../up": f"{shop.url}/photo, {shop.url}/second", "b": f"{shop.url}/moved", "c": ""})
    assert [each.photo for each in read_catalog(options)] == ["", "", ""]
    assert not shop.asked
    assert "2 of 3 products have one" in fetch_photos(options)[-1]
    findings = Findings()
    photos = {Path(each.photo) for each in read_catalog(options, findings) if each.photo}
    assert [each.read_bytes() for each in photos] == [PHOTO, PHOTO]
    assert photos == set(options.images.iterdir()) == set(tmp_path.rglob("*.png"))
    assert not findings.lines()


def test_several_come_at_once(tmp_path, shop):
    options = catalog(tmp_path, {number: f"{shop.url}/together?{number}" for number in range(3)})
    assert "Fetched 3 photos" in fetch_photos(options)[-1]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone", "HTTP 404"),
        ("page", "not a readable photo"),
        ("half", "not a readable photo"),
        ("cut", "complete message body"),
        ("large", "larger than 0.1 MB"),
        ("loop", "more than 5 redirects"),
        ("to-file", "only http and https"),
        ("drip", "took too long"),
    ],
)
def test_a_dead_link_is_named_and_leaves_no_file(tmp_path, shop, monkeypatch, name, cause):
    monkeypatch.setattr(downloading, "MAX_BYTES", 100_000)
    if name == "drip":
        monkeypatch.setattr(downloading, "MAX_SECONDS", 0.2)
    options = catalog(tmp_path, {"hat": f"{shop.url}/{name}"})
    dead, summary = fetch_photos(options)
    assert f"'hat': '{shop.url}/{name}'" in dead
    assert cause in dead
    assert "Dead links: 1" in summary
    assert not list(options.images.iterdir())


@pytest.fixture
def waits(monkeypatch):
    """The seconds that retries would have slept."""
    seconds = []

    async def sleep(duration):
        seconds.append(duration)

    monkeypatch.setattr("httpx_retries.retry.asyncio", SimpleNamespace(sleep=sleep))
    return seconds


@pytest.mark.parametrize("path", ["busy", "to-busy"])
def test_a_busy_server_is_asked_again_when_it_says(tmp_path, shop, waits, path):
    shop.delays = iter([(429, "90"), (503, formatdate(time.time() + 100, usegmt=True)), (503, ""), (429, "soon")])
    assert "1 of 1 products have one." in fetch_photos(catalog(tmp_path, {"a": f"{shop.url}/{path}"}))[0]
    assert waits == [90, pytest.approx(80, abs=20), pytest.approx(3, abs=1), pytest.approx(6, abs=2)]


@pytest.mark.parametrize(("delay", "tries", "cause"), [((503, ""), 6, "6 times"), ((429, "3600"), 1, "3,600 seconds")])
def test_a_link_that_stays_busy_is_not_called_dead(tmp_path, shop, waits, delay, tries, cause):
    shop.delays = itertools.repeat(delay)
    [summary] = fetch_photos(catalog(tmp_path, {"a": f"{shop.url}/busy", "b": f"{shop.url}/photo"}))
    assert all(words in summary for words in ("1 of 2 products", "busy server: 1", cause))
    assert shop.asked.count("/busy") == tries


def test_a_server_that_stays_busy_is_left_alone(tmp_path, shop):
    shop.delays = itertools.repeat((429, "3600"))
    [summary] = fetch_photos(catalog(tmp_path, {number: f"{shop.url}/busy?{number}" for number in range(100)}))
    assert "busy server: 100" in summary
    assert len(shop.asked) < 2 * downloading.AT_ONCE


def test_a_heic_is_fetched_and_found(tmp_path, shop):
    shop.more["iphone"] = HEIC.read_bytes()
    fetch_photos(options := catalog(tmp_path, {"a": f"{shop.url}/iphone"}))
    assert is_upright(open_photo(next(read_catalog(options)).photo, 16))


def test_a_file_url_is_not_read(tmp_path):
    (tmp_path / "mine.png").write_bytes(PHOTO)
    assert "only http and https" in fetch_photos(catalog(tmp_path, {"a": (tmp_path / "mine.png").as_uri()}))[0]


def test_a_second_fetch_asks_only_for_what_is_missing(tmp_path, shop):
    options = catalog(tmp_path, {"a": f"{shop.url}/photo", "b": f"{shop.url}/photo", "c": f"{shop.url}/late"})
    fetch_photos(options)
    shop.more["late"] = PHOTO
    assert "3 of 3 products have one" in fetch_photos(options)[-1]
    assert "Nothing to fetch" in fetch_photos(options)[-1]
    assert sorted(shop.asked) == ["/late", "/late", "/photo"]


def test_photos_need_a_folder(tmp_path, shop):
    with pytest.raises(UserError, match=r"Set data\.catalog\.images"):
        fetch_photos(catalog(tmp_path, {"a": f"{shop.url}/photo"}).model_copy(update={"images": None}))


def test_the_command_fetches_an_exports_visible_products(tmp_path, shop):
    rows = ["Handle,Title,Published,Image Src", f"a,Hat,true,{shop.url}/photo", f"b,Cap,false,{shop.url}/hidden"]
    (tmp_path / "c.csv").write_text("\n".join(rows))
    block = json.dumps({"path": str(tmp_path / "c.csv"), "images": str(tmp_path / "photos")})
    result = CliRunner().invoke(main, ["catalog", "fetch", "umd", f"data.catalog={block}"])
    assert "1 of 1 products have one" in result.stdout
    assert shop.asked == ["/photo"]
    assert "has no data.catalog" in CliRunner().invoke(main, ["catalog", "fetch", "umd"]).stderr

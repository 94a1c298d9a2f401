"""The nginx block of docs/serving.md, as it stands there, in front of a real server."""

import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urljoin

import httpx
import pytest
from playwright.sync_api import expect

from tests.chat.browsing import DESKTOP, open_page, say
from tests.chat.requests import JSON, saying

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not NGINX, reason="nginx is not installed")]
GUIDE = (Path(__file__).parents[2] / "docs/serving.md").read_text(encoding="utf-8")
CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost "
    "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
)


def from_guide(language, replacements):
    [block] = re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)
    for old, new in replacements.items():
        assert old in block
        block = block.replace(old, new)
    return block


@contextmanager
def nginx_before(upstream, folder):
    """A client of the assistant's address at the proxy. Only the ports and the certificate's folder are changed."""
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    own = {"listen 443": f"listen 127.0.0.1:{port}", "http://127.0.0.1:8000/": upstream}
    block = from_guide("nginx", own | {"/etc/letsencrypt/live/chat.shop.example": str(folder)})
    scratch = "".join(f"{each}_temp_path {each};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {scratch}\n{block} }}"
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            while not (folder / "nginx.pid").exists():
                assert nginx.poll() is None
                time.sleep(0.01)
            trust = ssl.create_default_context(cafile=folder / "fullchain.pem")
            with httpx.Client(base_url=f"https://127.0.0.1:{port}/assistant/", verify=trust, trust_env=False) as client:
                yield client
        finally:
            nginx.terminate()


@pytest.fixture
def proxy(outfitter_url, tmp_path):
    with nginx_before(outfitter_url, tmp_path) as client:
        yield client


def test_the_page_and_the_widget_work_under_the_prefix(proxy, browser, site):
    def finds_a_hat():
        say(page, "a red hat")
        expect(page.get_by_text("Wool Hat").first).to_be_visible()
        expect(page.locator(".system img").first).to_have_js_property("naturalWidth", 384)

    url, statuses = str(proxy.base_url), []
    with browser.new_context(viewport=DESKTOP, ignore_https_errors=True) as context:
        context.on("response", lambda response: statuses.append(response.status))
        page = open_page(context.new_page(), url.removesuffix("/"))
        finds_a_hat()
        page.goto(site.publish(body=from_guide("html", {"https://chat.shop.example/assistant/": url})))
        page.get_by_role("button", name="Ask us").click()
        finds_a_hat()
    assert set(statuses) == {200, 301}


def test_programs_and_allowed_sites_get_through_until_they_send_too_much(proxy, site):
    def post(origin):
        return proxy.post("reply", json=saying("a hat"), headers={"Origin": origin.removesuffix("/")})

    schema = proxy.get("openapi.json")
    assert urljoin(str(schema.url), schema.json()["servers"][0]["url"]) == proxy.base_url
    origins = [site.url, str(proxy.base_url.join("/")), "https://other.example"]
    assert [post(each).status_code for each in origins] == [200, 200, 403]
    padded = b'{"turns": [{"speaker": "user", "text": "a hat"}]}' + b" " * 5_000_000
    assert proxy.post("reply", content=padded, headers=JSON).status_code == 200
    limited = next(each for each in map(post, [site.url] * 200) if each.status_code != 200)
    assert (limited.status_code, limited.headers["access-control-allow-origin"]) == (429, "*")
    assert (limited.headers["retry-after"], "busy" in limited.json()["detail"]) == ("2", True)
    assert {proxy.get("photo?id=p0").status_code for _ in range(20)} == {200}


def test_a_widget_can_read_that_the_server_is_down(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with nginx_before(f"http://127.0.0.1:{closed.getsockname()[1]}/", tmp_path) as proxy:
            failed = proxy.post("reply", json=saying("a hat"))
    assert (failed.status_code, failed.headers["access-control-allow-origin"]) == (502, "*")

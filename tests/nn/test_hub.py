"""Getting a model from a hub."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from huggingface_hub import constants

from mmdialog.nn import hub_revision

COMMIT = "a" * 40


class Mirror(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        for name, value in {"ETag": '"1"', "X-Repo-Commit": COMMIT, "Content-Length": "2"}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{}")


def test_a_mirror_is_reached_though_its_timeout_is_set_to_years(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        settings = {"HF_HUB_ETAG_TIMEOUT": 1_500_000_000, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": False}
        for name, value in (settings | {"HUGGINGFACE_CO_URL_TEMPLATE": address}).items():
            monkeypatch.setattr(constants, name, value)
        assert hub_revision("someone/model") == COMMIT
        server.shutdown()

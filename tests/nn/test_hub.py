"""Getting a model from a hub."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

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


@pytest.mark.slow
def test_a_mirror_is_reached_though_its_timeout_is_set_to_years(tmp_path):
    # The first download stands for those that other libraries make.
    script = """
from huggingface_hub import hf_hub_download
from mmdialog.nn import hub_revision
hf_hub_download("someone/data", "README.md", repo_type="dataset")
print(hub_revision("someone/model"))
"""
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"HF_HUB_ETAG_TIMEOUT": "1500000000", "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "0"}
        environment = os.environ | settings | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip() == COMMIT
        server.shutdown()

import io
import json
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from pathlib import Path

import httpx
import numpy as np
import pytest
from PIL import Image

import mmdialog
from mmdialog.web import admission, uploads
from mmdialog.web.messages import LIMITS, SentDialog
from tests.chat.requests import JSON, encoded, saying


def test_python_predict_chat_and_http_give_the_same_replies(shop, client, command, photo, tmp_path):
    assistant, turns, sent, printed = mmdialog.load(shop), [], [], []
    messages = [("I want a red coat", []), ("like this", [str(photo)]), ("zzxq 🧥", []), ("", [str(photo)])]
    for text, photos in messages:
        turns.append({"speaker": "user", "text": text, "images": photos})
        sent.append(turns[-1] | {"images": list(map(encoded, photos))})
        reply = assistant.reply(turns)
        (tmp_path / "dialog.jsonl").write_text(json.dumps({"turns": turns}))
        predicted = json.loads(command("predict", shop, tmp_path / "dialog.jsonl", "decode.items=2").stdout)
        answer = client.post("/reply", json={"turns": sent}).json()
        assert answer == {"id": "1", **reply.as_data()}
        reply = mmdialog.load(shop, ["decode.items=2"]).reply(turns)
        assert predicted == {"id": "1", **reply.as_data(), "items": answer["items"][:2]}
        # Two of each, so that the nine products last for all four replies.
        turns.append({"speaker": "system", "text": reply.text, "items": [item.id for item in reply.items[:2]]})
        sent.append(turns[-1])
        printed += [reply.text] * bool(reply.text)
        printed += [f"  {row}. {item.title}  [{item.id}]" for row, item in enumerate(reply.items[:2], 1)]
    lines = [" ".join([text, *photos]) for text, photos in messages]
    assert command("chat", shop, "decode.items=2", lines=lines).stdout.splitlines() == printed


@pytest.mark.parametrize("limit", ["MOST_REQUESTS", "MOST_BYTES"])
def test_overload_is_refused_while_the_worker_is_still_busy(client, monkeypatch, limit):
    body, free, reply_to = json.dumps(saying("a coat")), threading.Event(), mmdialog.Assistant.reply_to
    monkeypatch.setattr(admission, limit, 2 if limit == "MOST_REQUESTS" else 2 * len(body))
    monkeypatch.setattr(mmdialog.Assistant, "reply_to", lambda *given: free.wait(60) and reply_to(*given))
    with ThreadPoolExecutor(3) as pool:
        sent = [pool.submit(client.post, "/reply", content=body, headers=JSON) for _ in range(3)]
        refused, health = next(as_completed(sent)).result(), client.get("/health")
        free.set()
    assert (refused.status_code, refused.headers["retry-after"], health.json()) == (503, "1", {"status": "ok"})
    assert sorted(each.result().status_code for each in sent) == [200, 200, 503]
    assert client.post("/reply", content=body, headers=JSON).status_code == 200


def test_mistakes_are_explained_without_a_path(client, photo, tmp_path):
    mistakes = [
        (saying(" "), "nothing to answer"),
        ({"turns": []}, "nothing to answer"),
        ({}, "turns: this key is required"),
        ([], "Send a JSON object"),
        ({"turns": [{"speaker": "me"}]}, "turns.0.speaker: input should be 'user' or 'system'"),
        (saying("hi", image=[]), "Did you mean 'images'?"),
        (saying("hi", **{"\ud83d": 1}), "unknown key|unicode"),
        (saying("\ud83d"), "turns.0.text"),
        (saying("x" * (LIMITS.text_characters + 1)), "at most 4000 characters"),
        ({"turns": saying("hi")["turns"] * (LIMITS.turns + 1)}, "at most 200"),
        (saying(items=["\x1b[2J"]), "turns.0.items.0"),
        (saying(images=[str(photo)]), "turns.0.images.0: send the file's bytes in base64"),
        (saying(images=[f"{client.base_url}photo?id=coat-red"]), "not a path or a URL"),
        (saying("hi") | {"clip": str(photo)}, "clip: send the file's bytes"),
        (saying("hi") | {"streams": {"audio": str(photo)}}, "streams.audio: send the file's bytes"),
        (saying(images=[encoded(photo), encoded(b"words")]), "turns.0.images.1: this photo cannot be read"),
        (saying("hi") | {"clip": encoded(b"words")}, "not trained on video"),
        (saying("hi") | {"example": 9}, "no such example"),
    ]
    for dialog, message in mistakes:
        for address in ("/reply", "/why"):
            refused = client.post(address, content=json.dumps(dialog), headers=JSON)
            assert (refused.status_code, bool(re.search(message, refused.json()["detail"]))) == (422, True), message
            assert tempfile.gettempdir() not in refused.text
    assert "not valid JSON" in client.post("/reply", content="{", headers=JSON).text
    assert "Content-Type" in client.post("/reply", data={"turns": "[]"}).text


def test_a_fault_in_the_servers_own_files_goes_to_its_log_alone(client, monkeypatch, tmp_path, caplog):
    def failing(*given):
        raise mmdialog.UserError(f"{tmp_path / 'my run' / 'a.png'}: there is no such photo.")

    monkeypatch.setattr(mmdialog.Assistant, "reply_to", failing)
    failed = client.post("/reply", json=saying("hi"))
    assert (failed.status_code, "a.png" in failed.text, "a.png" in caplog.text) == (500, False, True)


def test_a_large_or_stalled_body_is_refused_before_its_end(client, monkeypatch):
    def status(rest):
        with socket.create_connection(("127.0.0.1", client.base_url.port), 30) as connection:
            connection.sendall(f"POST /reply HTTP/1.1\r\nHost: localhost\r\n{rest}".encode())
            return int(connection.recv(100).split()[1])

    monkeypatch.setattr(LIMITS, "body_bytes", 100)
    assert status("Content-Length: 101\r\n\r\n") == 413
    assert status("Transfer-Encoding: chunked\r\n\r\n" + f"40\r\n{' ' * 64}\r\n" * 2) == 413
    monkeypatch.setattr(admission, "SILENCE_SECONDS", 0.01)
    assert status("Content-Length: 100\r\n\r\n{") == 408


def test_other_sites_and_other_names_are_refused(client):
    def status(**headers):
        return client.post("/reply", json=saying("hi"), headers=headers).status_code

    assert status(Host="other.example") == status(Origin="http://other.example") == status(Origin="null") == 403
    assert status(Origin=str(client.base_url).rstrip("/")) == status(Host="localhost") == 200


def test_only_assets_and_re_encoded_catalog_photos_are_served(shop, restock, connect, photo):
    restock(lambda product: {"photo": str(shop / "recipe.yaml")} if product.id == "boot-red" else {})
    client = connect(shop)
    served = Image.open(io.BytesIO(client.get("/photo", params={"id": "coat-red"}).content))
    assert (served.format, served.size) == ("JPEG", (384, 384))
    for item in ["boot-red", "shirt-red", "unknown", str(photo)]:
        assert client.get("/photo", params={"id": item}).status_code == 404
    for address in ["/recipe.yaml", "/judging.js", "/docs", "/redoc"]:
        assert client.get(address).status_code == 404
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]
    assert list(client.get("/openapi.json").json()["paths"]) == [
        "/reply",
        "/why",
        "/explanation",
        "/health",
        "/about",
        "/photo",
    ]


def test_why_gives_the_weights_of_words_and_attributes(client, photo):
    [reading] = client.post("/why", json=saying("a red coat", images=[encoded(photo)])).json()
    words, attributes = reading["weighings"]
    assert (reading["item"], words["labels"], attributes["shape"]) == ("Your photo", ["a", "red", "coat"], "bars")
    assert sum(words["weights"]) == pytest.approx(1)


def test_a_run_on_features_takes_them_as_bytes(connect, avsd_run, opening):
    client, narrow = connect(avsd_run.folder), io.BytesIO()
    streams = {name: encoded(file) for name, file in opening.streams.items()}
    dialog = saying(opening.turns[0].text) | {"texts": opening.texts, "streams": streams}
    assert (
        client.post("/reply", json=dialog).json()["text"] == mmdialog.load(avsd_run.folder).reply_to([opening])[0].text
    )
    assert ".npy" not in client.get("/about").text
    np.save(narrow, np.ones((4, 1)))
    for change, message in [
        ({"clip": encoded(b"film")}, "clip: this run cannot take a raw clip"),
        ({"streams": {"audio": encoded(narrow.getvalue())}}, "streams.audio: its frames are 1 wide"),
    ]:
        assert client.post("/reply", json=dialog | change).json()["detail"].startswith(message)


def test_a_clip_is_answered_as_in_python(connect, clip_run):
    run, clip = clip_run
    client, dialog = connect(run), saying("Which way?")
    answer = client.post("/reply", json=dialog | {"clip": encoded(clip)}).json()
    assert answer["text"] == mmdialog.load(run).reply(dialog["turns"], clip=clip).text
    assert "motion, over" in client.post("/why", json=dialog | {"clip": encoded(clip)}).text
    assert "clip: this is not a video" in client.post("/reply", json=dialog | {"clip": encoded(b"words")}).text


def test_an_upload_stays_only_while_its_request_is_answered(tmp_path):
    with uploads.Uploads(tmp_path).opened(SentDialog(**saying("hi"), clip=encoded(b"aaaa"))) as dialog:
        assert Path(dialog.clip).read_bytes() == b"aaaa"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_the_command_outlasts_more_connections_than_it_has_files_and_leaves_no_uploads(
    shop, restock, photo, tmp_path, monkeypatch
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    Image.new("RGB", (8, 8)).save(unnamed := tmp_path / "unnamed.png")
    restock(lambda product: {"photo": str(photo if product.id == "coat-red" else unnamed)})
    command = [
        *("sh", "-c", 'ulimit -n 128; exec "$@"', "sh", sys.executable, "-m", "mmdialog", "serve", shop, "--port", "0"),
        *("--allow-origin", "https://Shop.example/", "--photos", Path(photo).parent),
        *("decode.max_length=1", "assistant.writer.type=decoder"),
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ExitStack() as stack:
        stack.callback(server.send_signal, signal.SIGTERM)
        greeting = "".join(server.stderr.readline() for _ in range(4))
        assert greeting.endswith(f"--photos {tmp_path}\n")
        url = httpx.URL(re.search(r"http://127\.0\.0\.1:\d+/", greeting)[0])
        client = stack.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=60))
        for _ in range(300):
            stack.enter_context(socket.create_connection((url.host, url.port), 60))
        answer = client.post("reply", json=saying(images=[encoded(photo)]), headers={"Origin": "https://shop.example"})
        assert len(answer.json()["text"].split()) <= 1
        assert [client.get(f"photo?id={each}").status_code for each in ("coat-red", "coat-blue")] == [200, 404]
        assert any(tmp_path.glob("mmdialog-uploads-*"))
        stack.close()
        assert "Too many open files" not in server.stderr.read()
    assert (server.returncode, list(tmp_path.glob("mmdialog-uploads-*"))) == (0, [])

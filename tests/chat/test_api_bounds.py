"""No request takes much memory, and no client keeps another out."""

import io
import json
import re
import select
import socket
import sys
import tracemalloc
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from mmdialog.web import admission, connections, photo_trials
from mmdialog.web.messages import LIMITS
from mmdialog_plugins.video import clips
from tests.chat.requests import JSON, encoded, plain_photo, saying

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc and a limit on memory")
HELLO = saying("hi")["turns"][0]
HEAD = b"POST /reply HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"


@pytest.fixture
def begin(client):
    """Opens a connection, and sends the start of a request."""
    with ExitStack() as stack:

        def send(start):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", client.base_url.port), 30))
            connection.sendall(start)
            return connection

        yield send


def status_of(connection):
    return int(connection.recv(100).split()[1])


def test_json_of_any_shape_is_refused_for_a_few_times_its_size(client):
    shapes = [
        (b'{"turns": [' + b"{}," * 1_000_000 + b"{}]}", "100,000 commas"),
        (('{"turns": [' + "[]," * 200_000 + "[]]}").encode("utf-16"), "100,000 commas"),
        (b"[" * 1_000_000, "100,000 commas"),
        (b"[" * 99_000 + b"]" * 99_000, "error parsing"),
        (b"[" * 50_000 + b"]" * 50_000, "Send a JSON object"),
        (b'{"turns": ' + b"[" * 500 + b"]" * 500 + b"}", "too deep"),
        ({"turns": [{}] * 10_000}, "turns.0.speaker"),
        ({"turns": [HELLO | {"negatives": [None] * 90_000}]}, "turns.0.negatives: this has too many entries"),
        ({"turns": [HELLO | {"negatives": [None] * 9000}] * 10}, "turns.0.negatives.0"),
        ({"k" * 3_000_000: 1}, "a key may have at most"),
        (saying("🧥" + "a" * 1_000_000), "turns.0.text: this is too long"),
        ({"turns": [HELLO | {"images": ["a"] * 4}] * 17}, "at most 64 photos"),
        ({"turns": [HELLO | {"items": ["a"] * 100}] * 11}, "at most 1,000 items"),
    ]
    for shape, message in shapes:
        body = shape if isinstance(shape, bytes) else json.dumps(shape).encode()
        tracemalloc.start()
        refused = client.post("/reply", content=body, headers=JSON)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert (refused.is_client_error, message in refused.text, len(refused.text) < 300) == (True,) * 3, message
        assert peak < 20_000_000, message


def test_a_dialog_at_the_limits_is_answered(client):
    turn = HELLO | {"text": ("a coat, please " * 300)[: LIMITS.text_characters], "items": ["coat-red"] * 5}
    turns = [turn | {"speaker": speaker} for speaker in ["system", "user"] * (LIMITS.turns // 2)]
    assert client.post("/reply", json={"turns": turns}).status_code == 200


def resident(key):
    return 1024 * int(re.search(rf"{key}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


@on_linux
@pytest.mark.slow
def test_the_largest_photos_are_answered_within_half_a_gigabyte(client):
    phone = plain_photo((8064, 6048), kind="JPEG")
    largest = [plain_photo((8900, 8900), (9, 9, 9, 128), "RGBA", compress_level=1)] * 2
    assert client.post("/reply", json=saying(images=[plain_photo()])).status_code == 200
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS")
    assert client.post("/reply", json=saying(images=[phone, *largest])).json()["items"]
    assert resident("VmHWM") - before < 500_000_000
    too_many = client.post("/reply", json={"turns": saying(images=largest)["turns"] * 4})
    assert "turns.0.images.0: a dialog's photos may have at most 500,000,000 pixels" in too_many.text


@on_linux
def test_a_small_file_that_asks_for_much_memory_is_refused(client, monkeypatch):
    monkeypatch.setattr(photo_trials, "MOST_BYTES", 200_000_000)
    greedy = plain_photo((4000, 4000), kind="WEBP", lossless=True, method=0, quality=0)
    for photo in greedy, plain_photo((70_000, 1)):
        assert "too large for its format" in client.post("/reply", json=saying(images=[photo])).json()["detail"]
    assert client.post("/reply", json=saying(images=[plain_photo()])).status_code == 200


def test_photos_are_tried_again_after_their_process_has_died(tmp_path, photo):
    trials = photo_trials.PhotoTrials()
    pixels = trials.pixels_in(str(photo))
    trials._process.kill()
    trials._process.wait()
    assert trials.pixels_in(str(Path(photo).rename(tmp_path / "again"))) == pixels > 0
    trials.close()


def test_long_streams_and_large_frames_are_refused(connect, clip_run, monkeypatch):
    run, clip = clip_run
    client = connect(run)
    np.save(long := io.BytesIO(), np.ones((LIMITS.frames + 1, 1), np.int8))
    np.lib.format.write_array_header_1_0(
        vast := io.BytesIO(), {"descr": "<f4", "fortran_order": False, "shape": (10**9, 80)}
    )
    monkeypatch.setattr(clips, "MAX_UPLOAD_PIXELS", 9)
    for grounding, message in [
        ({"streams": {"motion": encoded(long.getvalue())}}, "streams.motion: a stream may have at most 10,000"),
        ({"streams": {"motion": encoded(vast.getvalue())}}, "streams.motion: this is not a whole .npy"),
        ({"clip": encoded(clip)}, "clip: a clip's frames may have at most 9 pixels"),
    ]:
        assert client.post("/reply", json=saying("Which way?") | grounding).json()["detail"].startswith(message)
    with clips.open_clip(clip) as own:
        assert own.seconds


def test_slow_uploads_hold_no_place_and_may_still_finish(client, begin):
    body = json.dumps(saying("a coat")).encode()
    slow = [begin(HEAD % len(body) + body[:5]) for _ in range(2 * admission.MOST_REQUESTS)]
    assert client.post("/reply", content=body, headers=JSON).status_code == 200
    slow[0].sendall(body[5:])
    assert status_of(slow[0]) == 200


def test_the_largest_unfinished_upload_gives_way_to_a_message(client, begin, monkeypatch):
    monkeypatch.setattr(admission, "MOST_BYTES", 1000)
    smaller, larger = (begin(HEAD % 1000 + b" " * size) for size in (400, 599))
    client.get("/health")
    assert client.post("/reply", json=saying("a coat")).status_code == 200
    assert (status_of(larger), select.select([smaller], [], [], 0)[0]) == (503, [])


def test_silent_connections_give_way_to_new_ones(client, begin, monkeypatch):
    monkeypatch.setattr(connections, "MOST_CONNECTIONS", 4)
    silent = [begin(b"") for _ in range(10)]
    assert client.post("/reply", json=saying("a coat")).status_code == 200
    assert select.select(silent, [], [], 0)[0] == silent[:7]

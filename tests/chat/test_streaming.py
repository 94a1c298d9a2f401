"""Words appear as they are made: in Python, in the terminal, through the API and on the page."""

import base64
import json
import threading
from itertools import pairwise

import pytest
from playwright.sync_api import expect

import mmdialog
from mmdialog_plugins.lm_decoder.base import PretrainedDecoder
from tests.chat.browsing import open_page
from tests.tiny import user
from tests.video.clips import write_clip

ASKED = {"turns": [{"speaker": "user", "text": "what ?"}]}
EVENTS = {"Accept": "text/event-stream"}


def events_of(lines):
    for line in lines:
        if line.startswith("event: "):
            yield line.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))


@pytest.fixture
def writer(monkeypatch):
    """Has the decoder write two words, and then wait for `go_on` before it writes `more` or fails with it."""

    class Writer:
        go_on, ended, more, written = threading.Event(), threading.Event(), [" coat"], []

    def stream(self, memory, collated, options, on_text):
        try:
            on_text(text := "<b>a</b> red")
            assert Writer.go_on.wait(60)
            for word in Writer.more:
                on_text(text := text + word)
                Writer.written.append(word)
                Writer.ended.wait(0.01)
            return [mmdialog.Hypothesis(text, 0.0)]
        finally:
            Writer.ended.set()

    monkeypatch.setattr(PretrainedDecoder, "stream", stream)
    yield Writer
    Writer.go_on.set()


@pytest.mark.parametrize("decoding", ["decode.beam=1", "decode.temperature=1"])
def test_the_text_grows_into_the_reply(vlm_run, decoding):
    assistant = mmdialog.load(vlm_run.folder, [decoding])
    reply = assistant.reply([user("what ?")], on_text=(drafts := []).append)
    assert len(drafts) > 2
    assert all(later.startswith(earlier) and later != earlier for earlier, later in pairwise(drafts))
    assert drafts[-1] == reply.text
    assert reply.text == mmdialog.load(vlm_run.folder, [decoding]).reply([user("what ?")]).text


def test_a_reply_that_is_stopped_leaves_the_assistant_as_it_was(vlm_run, tmp_path):
    assistant, clip = mmdialog.load(vlm_run.folder), write_clip(tmp_path / "a.mp4")
    text = assistant.reply([user("what ?")], clip=clip).text
    with pytest.raises(ZeroDivisionError):
        assistant.reply([user("what ?")], clip=clip, on_text=lambda _: 1 / 0)
    assert assistant.reply([user("what ?")], clip=clip).text == text


def test_a_terminal_shows_the_draft_and_a_pipe_only_the_reply(vlm_run, command, writer, monkeypatch):
    writer.go_on.set()
    assert command("chat", vlm_run.folder, lines=["what ?"]).stdout.count("\n") == 1
    assert not writer.written
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "<b>a</b> red\x1b" in command("chat", vlm_run.folder, lines=["what ?"]).stdout


def test_the_api_streams_the_reply_that_it_would_otherwise_send_whole(vlm_run, connect, tmp_path):
    client = connect(vlm_run.folder)
    asked = ASKED | {"clip": base64.b64encode(write_clip(tmp_path / "a.mp4").read_bytes()).decode()}
    *drafts, last = events_of(iter(client.post("/reply", json=asked, headers=EVENTS).text.split("\n")))
    assert last == ("reply", client.post("/reply", json=asked).json())
    assert all(name == "text" and last[1]["text"].startswith(data["text"]) for name, data in drafts)
    refused = client.post("/reply", json=ASKED | {"clip": "AAAA"}, headers=EVENTS)
    assert (refused.status_code, refused.json()["detail"][:25]) == (422, "clip: this is not a video")


def test_a_run_that_writes_at_once_sends_one_event(client):
    assert [name for name, _ in events_of(client.post("/reply", json=ASKED, headers=EVENTS).iter_lines())] == ["reply"]


def test_words_arrive_before_the_end_and_a_late_failure_is_an_event(vlm_run, connect, writer):
    writer.more = [None]
    with connect(vlm_run.folder).stream("POST", "/reply", json=ASKED, headers=EVENTS) as response:
        events = events_of(response.iter_lines())
        assert next(events) == ("text", {"text": "<b>a</b> red"})
        writer.go_on.set()
        assert list(events) == [("error", {"detail": "The server failed. Its log says why."})]


def test_writing_stops_when_the_client_leaves(vlm_run, connect, writer):
    writer.more = [" and"] * 3000
    with connect(vlm_run.folder).stream("POST", "/reply", json=ASKED, headers=EVENTS) as response:
        next(events_of(response.iter_lines()))
    writer.go_on.set()
    assert writer.ended.wait(60)
    assert len(writer.written) < 3000


@pytest.mark.slow
def test_the_page_shows_the_words_as_text_while_they_are_written(
    vlm_run, served, writer, tab, tmp_path, accessibility_faults
):
    page = open_page(tab, served(vlm_run.folder))
    page.set_input_files("#clip-file", write_clip(tmp_path / "a.mp4"))
    page.fill("#message", "what ?")
    page.keyboard.press("Enter")
    expect(page.locator(".writing .bubble")).to_have_text("<b>a</b> red")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    assert accessibility_faults(page) == []
    writer.go_on.set()
    expect(page.locator(".system .bubble")).to_have_text("<b>a</b> red coat")
    expect(page.locator(".writing")).to_have_count(0)

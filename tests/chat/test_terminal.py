import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

import mmdialog
from mmdialog import UserError
from mmdialog.terminal.paths import split_files
from tests.tiny import user


@pytest.fixture
def asked(monkeypatch):
    """The dialogs that reach the assistant."""
    dialogs, reply_to = [], mmdialog.Assistant.reply_to
    monkeypatch.setattr(mmdialog.Assistant, "reply_to", lambda *given: dialogs.extend(given[1]) or reply_to(*given))
    return dialogs


def test_a_path_is_found_however_a_terminal_writes_it(photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    escaped = str(photo).replace(" ", "\\ ").replace("'", "\\'")
    relative = "my photos/Ann's coat.png"
    for written in [photo, f'"{photo}"', shlex.quote(str(photo)), escaped, photo.as_uri(), relative, f"~/{relative}"]:
        assert split_files(f"I'd like {written} in blue") == ("I'd like in blue", [photo])
        assert split_files(f"{written} {written}") == ("", [photo, photo])


def test_words_stay_words_and_a_missing_file_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").touch()
    for line in ['a 3.50  "coat\\ from shop.com', "see notes.txt", "red/blue", "~\0.ab", "x" * 5000 + ".ab"]:
        assert split_files(line) == (line, [])
    with pytest.raises(UserError, match=r"gone\.JPG: there is no such file"):
        split_files("like gone.JPG?")
    with pytest.raises(UserError, match="downloads nothing"):
        split_files("like https://shop.example/a.png")


def test_replies_and_their_items_enter_the_history_until_new(shop, command, photo, asked):
    result = command("chat", shop, lines=["a red coat", f"/photo {photo}", "", "/why", "/new", "hi", "/quit", "unread"])
    first = mmdialog.load(shop).reply([user("a red coat")])
    _, shown, photo_alone = asked[1].turns
    assert (shown.speaker, shown.text, shown.items) == ("system", first.text, tuple(item.id for item in first.items))
    assert (photo_alone.text, photo_alone.images) == ("", (str(photo),))
    assert (asked[2].turns, len(asked)) == ((user("hi"),), 4)
    assert "Your photo" in result.stdout
    assert "colour: red" in result.stdout


def test_a_mistake_is_a_message_and_leaves_no_trace(shop, command, photo, tmp_path, asked):
    (tmp_path / "broken.jpg").write_text("words")
    (tmp_path / "film.mp4").touch()
    mistakes = {
        "": "nothing to answer",
        "/why": "no reply to explain",
        "/wyh": "Did you mean '/why'?",
        "/photo": "Write /photo and a file's path",
        "/example 9": "no such example",
        "/stream audio a.npy": "reads no stream 'audio'",
        f"{photo} {tmp_path / 'broken.jpg'}": "this photo cannot be read",
        str(tmp_path / "film.mp4"): "this run takes photos",
        f"/clip {tmp_path / 'film.mp4'}": "not trained on video",
    }
    result = command("chat", shop, lines=[*mistakes, "caf\udce9 🧥 zzxq"])
    assert [message for message in mistakes.values() if message not in result.stderr] == []
    assert (result.exit_code, [dialog.turns for dialog in asked]) == (0, [(user("caf\ufffd 🧥 zzxq"),)])


def test_catalog_text_is_only_ever_text(shop, restock, command):
    restock(lambda _: {"title": "[bold]A[/x] :smile:\x1b[2J\x9b\u202e\nB", "link": "\x1b]8;;x\x07", "price": "\r9"})
    printed = command("chat", shop, lines=["a red coat", "and more", "/why"]).stdout
    assert "[bold]A[/x] :smile: [2J B" in printed
    assert printed.replace("\n", "").isprintable()


def test_ctrl_c_ends_piped_input_quietly(shop, command, monkeypatch):
    def interrupted(*given):
        raise KeyboardInterrupt

    monkeypatch.setattr(mmdialog.Assistant, "reply_to", interrupted)
    result = command("chat", shop, lines=["hello", "/help"])
    assert (result.exit_code, result.output) == (0, "")


def test_a_run_on_features_takes_them_by_stream_and_says_so_for_a_clip(avsd_run, opening, command, tmp_path, asked):
    (tmp_path / "film.mp4").touch()
    (name, file), *others = opening.streams.items()
    unnamed = shutil.copy(file, tmp_path / "unnamed.npy")
    lines = [tmp_path / "film.mp4", unnamed, f"/stream {name} {file}", *(path for _, path in others)]
    result = command("chat", avsd_run.folder, lines=[*lines, "what is it?", "/why", "/example", "/help"])
    assert "cannot take a raw clip" in result.stderr
    assert "say which stream this is" in result.stderr
    assert (asked[0].streams, asked[0].clip, asked[1]) == (opening.streams, "", opening)
    assert f"{name}, over" in result.stdout


def test_a_named_text_is_set_by_its_own_command_and_missed_once(avsd_run, command, tmp_path, asked):
    run = shutil.copytree(avsd_run.folder, tmp_path / "captioned")
    (run / "recipe.yaml").write_text((run / "recipe.yaml").read_text().replace("first: null", "first: caption"))
    result = command("chat", run, lines=["who?", "where?", "/caption A man cooks.", "what?"])
    assert [dialog.texts for dialog in asked] == [{}, {}, {"caption": "A man cooks."}]
    assert result.stderr.count("no 'caption' text") == 1


def test_a_clip_grounds_the_rest_of_the_conversation(clip_run, command, asked):
    run, clip = clip_run
    command("chat", run, lines=[clip, "Which way?", "And then?"])
    assert [dialog.clip for dialog in asked] == [str(clip)] * 2


@pytest.mark.slow
@pytest.mark.parametrize("key", ["Ctrl-C", "Ctrl-D"])
def test_a_key_leaves_a_real_terminal_cleanly(umd_run, key):
    def read_until(ending):
        seen = b""
        while ending not in seen:
            assert select.select([keyboard], [], [], 60)[0], seen
            seen += os.read(keyboard, 4096)
        return seen

    keyboard, terminal = pytest.importorskip("pty").openpty()
    arguments = [sys.executable, "-m", "mmdialog", "chat", umd_run.folder]
    # Tests that run as a background job ignore Ctrl-C, and a child would inherit that.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    streams = {"stdin": terminal, "stdout": terminal, "stderr": subprocess.PIPE}
    with subprocess.Popen(arguments, **streams, text=True, preexec_fn=heed_ctrl_c) as chat:
        try:
            read_until(b"> ")
            os.write(keyboard, b"a red coat\n")
            read_until(b"> ")
            time.sleep(0.5)  # readline misses a signal that comes between its prompt and its wait.
            chat.send_signal(signal.SIGINT) if key == "Ctrl-C" else os.write(keyboard, b"\x04")
            notes = chat.communicate(timeout=60)[1]
        finally:
            chat.kill()
            os.close(keyboard)
            os.close(terminal)
    assert (chat.returncode, "Talking to umd" in notes, "Traceback" in notes) == (0, True, False)

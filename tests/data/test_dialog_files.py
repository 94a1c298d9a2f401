import json

import pytest

from mmdialog import Dialog, UserError
from mmdialog.data import read_dialogs
from tests.tiny import system, user

RECORD = {
    "id": 7,
    "turns": [
        {"speaker": "User", "text": "红色", "images": ["a b.jpg"]},
        {"speaker": "assistant", "text": None, "items": [15]},
    ],
}
LINE = json.dumps(RECORD, ensure_ascii=False)


@pytest.mark.parametrize(
    "content",
    [
        LINE.encode(),
        f"\r\n{LINE}\r\n\r\n".encode("utf-8-sig"),
        LINE.encode("utf-16"),
        json.dumps([RECORD], indent=2).encode(),
    ],
)
def test_dialogs_as_people_save_them_read_alike(tmp_path, content):
    (tmp_path / "d.jsonl").write_bytes(content)
    expected = Dialog(id="7", turns=[user("红色", images=[tmp_path / "a b.jpg"]), system(items=["15"])])
    assert list(read_dialogs(tmp_path / "d.jsonl")) == [expected]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"turns": [{"speaker": "user", "txt": "hi"}]}', "line 2: turns.0.txt: unknown key. Did you mean 'text'"),
        (b'{"turns": [{"speaker": "bot"}]}', "line 2: turns.0.speaker: .*'user' or 'system'"),
        (b'{"id": "x"}', "line 2: turns: this key is required"),
        (b'{"turns": [', "line 2: this is not valid JSON"),
        ('{"id": "é"}'.encode("cp1252"), "Save the file as UTF-8"),
    ],
)
def test_a_bad_dialog_is_named_with_its_line(tmp_path, line, message):
    (tmp_path / "d.jsonl").write_bytes(LINE.encode() + b"\n" + line)
    with pytest.raises(UserError, match=message):
        list(read_dialogs(tmp_path / "d.jsonl"))

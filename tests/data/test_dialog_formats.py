import base64
import io
import json
from pathlib import Path

import pytest
from PIL import Image

import mmdialog
from mmdialog import Dialog, UserError
from mmdialog.data import DialogFiles, read_dialogs
from mmdialog.data.store import open_store
from mmdialog_plugins.dialog_formats import arrow
from mmdialog_plugins.memory import MemoryReader
from tests.dialog_samples import write_jsonl, write_parquet
from tests.tiny import system, user

Image.new("RGB", (4, 4), "red").save(_encoded := io.BytesIO(), "PNG")
PNG = _encoded.getvalue()
BASE64 = base64.b64encode(PNG).decode()
EXPECTED = Dialog(id="1", turns=[user("A red hat?"), system("Here.")], texts={"instructions": "Be brief."})
REGISTRY = mmdialog.load_registry()


def says(role, content, **more):
    return {"role": role, "content": content, **more}


def sharegpt(*turns):
    return [{"from": role, "value": text} for role, text in turns]


def chat(text):
    return {"messages": [says("user", text), says("assistant", "Yes.")]}


def read(file, split="test"):
    files = DialogFiles(registry=REGISTRY)
    return list(files.read(file, split)), " ".join(files.findings.lines())


def openings(store, split):
    return [dialog.turns[0].text for dialog in store.dialogs(split)]


def store_of(**data):
    return open_store(mmdialog.load_recipe("umd", {"data": {"type": "jsonl", **data}}, REGISTRY).data, REGISTRY)


ASKED, ANSWERED = says("user", "A red hat?"), says("assistant", "Here.")
ALIKE = {
    "own": EXPECTED.model_dump(mode="json", exclude_defaults=True),
    "openai": {"messages": [says("system", "Be brief."), ASKED | {"name": "Ann"}, ANSWERED | {"weight": 1}]},
    "parts": {
        "messages": [
            says("developer", [{"type": "text", "text": "Be brief."}]),
            says("user", [{"type": "input_text", "text": "A red hat?"}]),
            says("assistant", [{"type": "thinking", "thinking": "Hm."}, {"type": "output_text", "text": "Here."}]),
        ]
    },
    "tools": {
        "tools": [{"type": "function"}],
        "messages": [
            says("system", "Be brief."),
            ASKED,
            says("assistant", None, tool_calls=[{"id": "c"}]),
            says("tool", "{}", tool_call_id="c"),
            ANSWERED,
        ],
    },
    "sharegpt": {
        "id": 1,
        "conversations": sharegpt(("system", "Be brief."), ("human", "A red hat?"), ("gpt", "Here.")),
    },
    "columns": {
        "system": "Be brief.",
        "score": 0.5,
        "conversations": sharegpt(
            ("Human", "A red hat?"), ("function_call", "f"), ("observation", "1"), ("bing", "Here.")
        ),
    },
    "json cell": {"system": "Be brief.", "messages": json.dumps([ASKED, ANSWERED])},
}


@pytest.mark.parametrize("write", [write_jsonl, write_parquet])
@pytest.mark.parametrize("shape", ALIKE)
def test_every_shape_reads_alike_in_every_kind_of_file(tmp_path, write, shape):
    file = tmp_path / ("d.jsonl" if write is write_jsonl else "d.parquet")
    assert read(write(file, [ALIKE[shape]]))[0] == [EXPECTED]


@pytest.mark.parametrize(
    "record",
    [
        {
            "messages": [
                says("user", ["This?", {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{BASE64}"}}])
            ]
        },
        {
            "messages": [
                says("user", [{"type": "input_image", "image_url": "a.png"}, {"type": "text", "text": "This?"}])
            ]
        },
        {"messages": [says("user", [{"type": "image", "source": {"type": "base64", "data": BASE64}}, "This?"])]},
        {
            "messages": [says("user", [{"type": "image", "text": None}, {"type": "text", "text": "This?"}])],
            "images": ["a.png"],
        },
        {"messages": [says("user", "This?", images=[BASE64])]},
        {"conversations": sharegpt(("human", "<image>\nThis?")), "image": "a.png"},
        {"conversations": sharegpt(("human", "This?")), "image": "a.png"},
        {"conversations": sharegpt(("human", "This?\n<image>")), "image": {"bytes": PNG, "path": "gone.png"}},
        {"turns": [{"speaker": "user", "text": "This?", "images": [{"bytes": PNG, "path": None}]}]},
    ],
)
def test_a_photo_in_any_form_becomes_a_file(tmp_path, record):
    (tmp_path / "a.png").write_bytes(PNG)
    has_bytes = "'bytes'" in str(record)
    file = write_parquet(tmp_path / "d.parquet", [record]) if has_bytes else write_jsonl(tmp_path / "d.json", [record])
    [[turn]] = (dialog.turns for dialog in read(file)[0])
    assert (turn.text, [Path(each).read_bytes() for each in turn.images]) == ("This?", [PNG])


def test_marks_place_a_records_photos_and_are_words_where_it_has_none(tmp_path):
    turns = sharegpt(("human", "<image> One"), ("gpt", "Yes."), ("human", "Two <image> three"))
    records = [{"conversations": turns, "images": ["a.png", "b.png"]}, {"conversations": turns}]
    placed, plain = read(write_jsonl(tmp_path / "d.jsonl", records))[0]
    assert placed.turns[::2] == (
        user("One", images=[tmp_path / "a.png"]),
        user("Two three", images=[tmp_path / "b.png"]),
    )
    assert plain.turns[0] == user("<image> One")


def test_a_photo_at_a_url_is_counted_and_not_fetched(tmp_path):
    part = {"type": "image_url", "image_url": {"url": "https://shop.invalid/a.png"}}
    [dialog], said = read(write_jsonl(tmp_path / "d.jsonl", [{"messages": [says("user", ["This?", part])]}]))
    assert dialog.turns == (user("This?"),)
    assert "Photos at a URL" in said


@pytest.mark.parametrize("weight", [0, "0"])
def test_a_reply_of_weight_0_is_context_but_no_example(tmp_path, weight):
    record = {
        "messages": [
            ASKED,
            says("assistant", "No idea.", weight=weight),
            ASKED,
            ANSWERED | {"negative_texts": ["Bye."]},
        ]
    }
    examples = store_of(test=write_jsonl(tmp_path / "d.jsonl", [record])).examples("test")
    [example] = examples
    assert (len(examples), example.turns[1].text) == (1, "No idea.")
    assert example.target.reply_candidates() == ("Here.", "Bye.")


def test_ids_may_be_numbers_repeated_or_missing(tmp_path):
    records = [chat("Hi") | {"id": each} for each in (0, "0#2", 0, None, 4, 0)]
    dialogs, _ = read(write_jsonl(tmp_path / "d.jsonl", records))
    assert [each.id for each in dialogs] == ["0", "0#2", "0#2#2", "4", "4#2", "0#3"]


def test_the_nulls_that_tables_add_are_absent(tmp_path):
    records = [{"texts": {name: "x"}, "turns": [{"speaker": "system", "relevance": {name: 2}}]} for name in "ab"]
    expected = [Dialog(id=number, **each) for number, each in enumerate(records, 1)]
    assert read(write_parquet(tmp_path / "d.parquet", records))[0] == expected
    exported = {"texts": {"a": "x", "b": None}, "turns": [{"speaker": "system", "relevance": {"a": 2, "b": None}}]}
    assert read(write_jsonl(tmp_path / "d.jsonl", [exported]))[0] == expected[:1]


def test_messages_stored_as_a_dict_of_lists(tmp_path):
    record = {"system": "Be brief.", "conversations": {"from": ["human", "gpt"], "value": ["A red hat?", "Here."]}}
    assert read(write_parquet(tmp_path / "d.parquet", [record]))[0] == [EXPECTED]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"turn": []}], "line 1: turn: unknown key. Did you mean 'turns'"),
        ([{"turns": [ASKED]}], "line 1: turns.0.role: unknown key"),
        ([{"mesages": [ASKED]}], "line 1: mesages: unknown key"),
        (
            [{"messages": [ASKED, says("asistant", "Hi")]}],
            "message 2: unknown role 'asistant'. Did you mean 'assistant'",
        ),
        ([{"messages": [{"role": "user", "contents": "Hi"}]}], "message 1: .* If `contents` holds its text"),
        ([{"messages": [ASKED, "Hi"]}], "message 2: this should be an object"),
        ([{"messages": [says("user", [{"type": "image"}])]}], "message 1: an image part names no photo"),
        ([{"messages": [says("user", "Hi", images=["data:image/png;base64,A"])]}], "cannot be decoded"),
        ([chat("Hi"), {"prompt": "Hi"}], "line 2: this has no list of `messages`"),
    ],
)
def test_a_bad_record_is_named_with_its_place(tmp_path, records, message):
    with pytest.raises(UserError, match=message):
        read(write_jsonl(tmp_path / "d.jsonl", records))


def test_parquet_that_is_cut_short_or_cannot_be_read_here(tmp_path, monkeypatch):
    file = write_parquet(tmp_path / "d.parquet", [chat("Hi")])
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(UserError, match=r"d\.parquet: this cannot be read"):
        list(read_dialogs(file))
    monkeypatch.setattr(arrow, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=r'pip install "\.\[datasets\]"'):
        read(file)


@pytest.mark.parametrize(
    "table",
    [
        'dialog_id,speaker,text,items\n7,user,"Red, please",\n8,user,Hi,\n7,system,Here.,15|16\n',
        "Export\n\nConversation ID;Turn;Role;Message;Items\n"
        "7;10;Agent;Here.;[15, 16]\n7;9;Customer;Red, please\n8;1;Customer;Hi",
        "id\tsession\ttime\tfrom\tbody\titem\n1\t7\t2026-01-02 10:00\tbot\tHere.\t15.0,16\n"
        "2\t8\t2026-01-02 9:59\tuser\tHi\n3\t7\t2026-01-02 9:59\tuser\tRed, please",
    ],
)
def test_a_table_with_a_row_for_each_turn(tmp_path, table):
    (tmp_path / "d.csv").write_text(table)
    expected = [
        Dialog(id="7", turns=[user("Red, please"), system("Here.", items=["15", "16"])]),
        Dialog(id="8", turns=[user("Hi")]),
    ]
    assert read(tmp_path / "d.csv")[0] == expected


def test_beside_an_assistant_a_tables_system_gives_instructions(tmp_path):
    rows = [{"chat_id": 1, **each} for each in (says("system", "Be brief."), ASKED, ANSWERED)]
    assert read(write_parquet(tmp_path / "d.parquet", rows))[0] == [EXPECTED]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("speaker,text\nuser,Hi", "with the columns dialog_id, speaker and text"),
        ("id,speaker,text\n1,user,Hi\n2,system,Hello", "Add a column dialog_id"),
        ("id,speaker,text\n1,user,Red, please", "line 2: this has more cells than the header"),
        ('id,speaker,text\n1,user,"Hi\n1,system,Hello', "line 2: .* Check its quotes"),
        ("id,speaker,text\n1,user,Hi\n,system,Hello", "line 3: this turn has no dialog id"),
    ],
)
def test_a_wrong_table_is_refused(tmp_path, table, message):
    (tmp_path / "d.csv").write_text(table)
    with pytest.raises(UserError, match=message):
        read(tmp_path / "d.csv")


def test_a_folder_of_shards_keeps_its_own_splits_and_is_read_anew_when_one_changes(tmp_path):
    for name in ("train-00000-of-00002", "train-00001-of-00002", "validation-00000-of-00001", "test-00000-of-00001"):
        write_parquet(tmp_path / f"data/{name}.parquet", [chat(name[:11])])
    store = store_of(train=tmp_path)
    assert [(each.id, each.turns[0].text) for each in store.dialogs("train")] == [
        ("1", "train-00000"),
        ("2", "train-00001"),
    ]
    assert (openings(store, "valid"), openings(store, "test")) == (["validation-"], ["test-00000-"])
    write_parquet(tmp_path / "data/test-00000-of-00001.parquet", [chat("new")])
    assert openings(store_of(train=tmp_path), "test") == ["new"]


def test_a_folder_of_one_split_is_split_whatever_that_is_called(tmp_path):
    write_jsonl(tmp_path / "test-0.jsonl", map(chat, "abc"))
    store = store_of(train=tmp_path)
    assert sorted(text for split in ("train", "valid", "test") for text in openings(store, split)) == ["a", "b", "c"]


def test_a_folder_that_leaves_a_choice_is_refused(tmp_path):
    for name in ("en/train", "fr/train", "en/dev"):
        write_jsonl(tmp_path / f"{name}.jsonl", [chat(name)])
    with pytest.raises(UserError, match=r"several sets of train dialogs, such as en/train\.jsonl and fr/train\.jsonl"):
        read(tmp_path, "train")
    with pytest.raises(UserError, match="but no test"):
        read(tmp_path / "en", "test")


def test_what_the_datasets_library_saves_and_holds(tmp_path):
    import datasets

    def with_photos(*texts):
        rows = [chat(text) | {"image": {"bytes": PNG, "path": None}} for text in texts]
        return datasets.Dataset.from_list(rows).cast_column("image", datasets.Image())

    datasets.DatasetDict(train=with_photos("a", "b"), test=with_photos("c")).save_to_disk(tmp_path)
    datasets.load_from_disk(tmp_path).map(lambda row: {"length": 1})  # This leaves its own cache files there.
    held = MemoryReader.holding(train=with_photos("a", "b"), test=list(with_photos("c")))
    for store in (store_of(train=tmp_path), open_store(held, REGISTRY)):
        assert sorted(openings(store, "train") + openings(store, "valid")) == ["a", "b"]
        [tested] = store.dialogs("test")
        assert Image.open(tested.turns[0].images[0]).convert("RGB").getpixel((0, 0)) == (255, 0, 0)


def test_a_hub_repositorys_config_and_splits_are_chosen_by_name(tmp_path):
    files = {"train_sft": "a", "train_gen": "b", "validation": "c", "test_sft": "d"}
    listed = [{"split": split, "path": f"{text}.jsonl"} for split, text in files.items()]
    for text in files.values():
        write_jsonl(tmp_path / f"{text}.jsonl", [{"messages": [says("user", text), says("assistant", ["Yes."])]}])
    configs = [{"config_name": "en", "data_files": listed}, {"config_name": "fr", "data_files": "a.jsonl"}]
    (tmp_path / "README.md").write_text(f"---\nconfigs: {json.dumps(configs)}\n---\n")
    data = {"type": "huggingface", "name": tmp_path, "config": "en"}
    store = store_of(**data, train="train_gen")
    assert [openings(store, split) for split in ("train", "valid", "test")] == [["b"], ["c"], ["d"]]
    for change, message in [
        ({}, r"Set data\.train to one of"),
        ({"train": "train_sf"}, "Did you mean 'train_sft'"),
        ({"config": "de"}, "could not be loaded"),
    ]:
        with pytest.raises(UserError, match=message):
            store_of(**data | change)


def test_photos_may_lie_in_a_folder_of_their_own(tmp_path):
    (tmp_path / "a.png").write_bytes(PNG)
    file = write_jsonl(tmp_path / "labels/d.jsonl", [chat("<image>") | {"image": "a.png"}])
    assert next(store_of(test=file, media=tmp_path).dialogs("test")).turns[0].images == (str(tmp_path / "a.png"),)

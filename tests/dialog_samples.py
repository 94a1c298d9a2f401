"""A small file of each built-in dialog format."""

import json

CHAT = {"messages": [{"role": "user", "content": "A red hat?"}, {"role": "assistant", "content": "Here."}]}
TEXTS = {
    "chat": ("d.jsonl", json.dumps(CHAT)),
    "queries": ("d.csv", "query,id\nred hat,7"),
    "turn_table": ("d.csv", "dialog_id,speaker,text\n1,user,A red hat?\n1,system,Here."),
}


def write_jsonl(file, records):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(each) + "\n" for each in records), encoding="utf-8")
    return file


def write_parquet(file, records):
    import pyarrow
    import pyarrow.parquet

    file.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.Table.from_struct_array(pyarrow.array(records)), file)
    return file


def write_sample(name, folder):
    if name in TEXTS:
        (file := folder / TEXTS[name][0]).write_text(TEXTS[name][1])
        return file
    file = write_parquet(folder / "chats/train.parquet", [CHAT])
    return file.parent if name == "folder" else file

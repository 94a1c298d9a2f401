import json
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

import mmdialog
from mmdialog import UserError
from mmdialog.cli import main
from mmdialog_plugins.memory import MemoryReader
from mmdialog_plugins.retrievers.embedding import EmbeddingRetriever
from tests.tiny import system, user, write_shop
from tests.tiny_encoders import write_text_model

PRIVATE = ["Look at these", "I want a", "zebra zebra", "customer-", "train-0", "valid-0", "test-0"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Holds the author's data, runs and cache."""
    monkeypatch.setenv("MMDIALOG_CACHE", str(tmp_path / "authors-home/cache"))
    monkeypatch.setenv("MMDIALOG_LLM_KEY", "key-of-the-author")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "authors-home"


def sent(home, monkeypatch):
    """Moves the pack to another machine, which has none of the author's files."""
    shutil.rmtree(home)
    Path("elsewhere").mkdir()
    Path("pack").rename("elsewhere/theirs")
    monkeypatch.chdir("elsewhere")
    monkeypatch.setenv("MMDIALOG_CACHE", str(Path("cache").resolve()))
    return Path("theirs")


def found_in(pack, *texts):
    files = [each for each in Path(pack).rglob("*") if each.is_file()]
    return {text for text in texts for file in files if text.encode() in str(file).encode() + file.read_bytes()}


def traces_of(home):
    return [home.name, home.parent.name, home.parent.parent.name, "key-of-the-author"]


def answer(run, text="a red coat", **more):
    reply = mmdialog.load(run).reply([user(text, items=["coat-blue"])], **more)
    return reply.text, [(each.id, pytest.approx(each.score, abs=1e-5)) for each in reply.items]


def cli(*arguments, typed=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=typed, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_pack_holds_nothing_private_and_works_where_the_originals_are_gone(home, monkeypatch):
    shop = write_shop(home / "shop")
    dialogs = [json.loads(line) for line in (home / "shop/train.jsonl").read_text().splitlines()]
    dialogs[0]["turns"][2]["images"].append("lost.png")  # The run's findings name it.
    lines = (json.dumps(each | {"subject": f"customer-{number}"}) for number, each in enumerate(dialogs))
    (home / "shop/train.jsonl").write_text("\n".join(lines))
    (home / "vectors.txt").write_text("red" + " 0.5" * 8)
    changes = ["train.keep_photos=false", "train.epochs=1", f"model.words.vectors={home / 'vectors.txt'}"]
    run = mmdialog.run("umd", [*shop, *changes], home / "run")
    assert found_in(run.folder, *PRIVATE, home.name) >= {"Look at these", "I want a", "customer-", home.name}
    expected = answer(run.folder)
    cli("pack", run.folder, "pack")
    cli("pack", run.folder, "whole", "--with-dialogs")
    with pytest.raises(UserError, match="is not empty"):
        mmdialog.pack(run.folder, "pack")
    shutil.copytree(home / "shop", "own")
    pack = sent(home, monkeypatch)

    assert not found_in(pack, *PRIVATE, *traces_of(home))
    assert answer(pack) == expected
    assert "[coat-red]" in cli("chat", pack, typed="a red coat\n")
    assert len(cli("predict", pack, "../own/test.jsonl").splitlines()) == 4
    assert mmdialog.evaluate(pack, {"data.test": "../own/test.jsonl"}).metrics.test == run.metrics.test
    card = (pack / "README.md").read_text()
    assert f"| mrr | {run.metrics.test['mrr']:.4f} |" in card
    assert "No dialogs." in card

    train = shlex.split(next(line for line in card.splitlines() if "init_from" in line).replace("pack", "theirs"))
    splits = [each.replace("=", "=../own/") if each.endswith(".jsonl") else each for each in train[3:]]
    assert mmdialog.run(train[2], [*splits, "train.epochs=0"], "further").metrics.test == run.metrics.test

    assert found_in("../whole", *PRIVATE, *traces_of(home)) == set(PRIVATE)
    again = mmdialog.evaluate("../whole").metrics
    assert (again.test, again.floors) == (run.metrics.test, run.metrics.floors)


def test_a_retrievers_own_model_travels_with_its_index_and_nothing_that_lies_beside_it(home, monkeypatch):
    encoder = write_text_model(home / "encoder")
    config = json.loads((encoder / "config.json").read_text())
    (encoder / "config.json").write_text(json.dumps(config | {"_name_or_path": str(home / "base")}))
    (encoder / "train.json").write_text('["I want a coat"]')
    retriever = {"of": {"meaning": {"model": str(encoder)}, "looks": None}}
    run = mmdialog.run(
        "assistant", [write_shop(home / "shop")[-1], f"assistant.retriever={json.dumps(retriever)}"], home / "run"
    )
    expected = answer(run.folder)
    mmdialog.pack(run.folder, "pack")
    pack = sent(home, monkeypatch)
    assert not found_in(pack, *PRIVATE, *traces_of(home))
    with monkeypatch.context() as patch:
        patch.delattr(EmbeddingRetriever, "update")
        patch.delattr(EmbeddingRetriever, "index")
        assert answer(pack) == expected
    Path("new.csv").write_text("id,name,group,kind,colour,material\nhat-1,A red hat,hats,hat,red,wool")
    cli("catalog", "index", pack, "new.csv")
    assert answer(mmdialog.pack(pack, "swapped"), "a red hat")[1][0][0] == "hat-1"


def test_a_decoders_training_replies_are_packed_only_on_request(home, monkeypatch):
    def dialogs(*words):
        return [
            mmdialog.Dialog(turns=[user(word), system(f"We have {word} in stock.", negative_texts=["No."])])
            for word in words
        ]

    data = MemoryReader.holding(train=dialogs("hats", "coats"), valid=dialogs("bags"), test=dialogs("caps", "belts"))
    encoder = {"type": "rnn", "hidden": 4}
    model = {
        "words": {"embedding": 4, "min_count": 1},
        "grounding": {"encoders": {"question": encoder}},
        "decoders": {"text": {"type": "reply_ranker", "inputs": ["question"], "encoder": encoder}},
    }
    Path("recipe.yaml").write_text(yaml.safe_dump({"data": data.as_data(), "model": model, "train": {"epochs": 1}}))
    run = mmdialog.run("recipe.yaml", out=home / "run")
    assert "reply_mean_rank" in mmdialog.compare([run, run]).to_latex().replace("\\_", "_")
    assert len(run.predictions().reply_scores[0]) == 2
    assets = json.loads((run.folder / "assets.json").read_text())
    words = list(assets["model.decoders.text"]["rarities"])
    assert words == sorted(words) != []
    assert answer(mmdialog.pack(run.folder, "talking", with_replies=True))[0].endswith("in stock.")
    mmdialog.pack(run.folder, "pack")
    pack = sent(home, monkeypatch)
    assert not found_in(pack, "in stock", *traces_of(home))
    assert "cannot write one" in (pack / "README.md").read_text()
    Path("test.jsonl").write_text("\n".join(each.model_dump_json() for each in dialogs("caps", "belts")))
    assert mmdialog.evaluate(pack, ["data.test=test.jsonl"]).metrics.test["reply_mrr"] == run.metrics.test["reply_mrr"]


def test_a_rerankers_model_is_packed_too(avsd_run, tmp_path):
    pack = mmdialog.pack(avsd_run.folder, tmp_path / "pack")
    assert not found_in(pack / "reverse", avsd_run.folder.parent.name, "checkpoint.safetensors")
    again = mmdialog.run(pack / "recipe.yaml", {"train.init_from": pack, "train.epochs": 0}, tmp_path / "again")
    assert again.metrics.test == avsd_run.metrics.test
    assert answer(pack) == answer(avsd_run.folder)


def test_a_path_that_cannot_be_taken_out_stops_the_packing(umd_run, tmp_path):
    run = shutil.copytree(umd_run.folder, tmp_path / "run")
    assets = json.loads((run / "assets.json").read_text())
    (run / "assets.json").write_text(json.dumps(assets | {"seen": [str(tmp_path / "notes.txt")]}))
    with pytest.raises(UserError, match=r"assets\.json would hold the local path"):
        mmdialog.pack(run, tmp_path / "pack")
    assert [each.name for each in tmp_path.iterdir()] == ["run"]

"""Understand, find, then write: with a model, without one, and with steps from elsewhere."""

import json
import math
from typing import Literal

import pytest
import torch
from click.testing import CliRunner

import mmdialog
from mmdialog import Filters, Parser, Request, UserError
from mmdialog.cli import main
from mmdialog.data import read_dialogs
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.predictions import read_predictions
from tests.tiny import system, user

TABLE = """id,name,kind,colour,price
1,Tamsin Coat,coat,red,$59.99
2,Marlow Coat,coat,"red, blue","$1,078.00"
3,Alder Coat,coat,black,$35
4,Hello Kitty Bag,bag,pink,$12
5,Plain Coat,coat,green,
"""
SHOWN = [user("a coat"), system("Look.", items=["1", "2", "5"])]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A run with no model."""
    folder = tmp_path_factory.mktemp("plain")
    (folder / "shop.csv").write_text(TABLE)
    dialogs = [
        [user("a bag"), system("Here.", items=["4"])],
        [user("a coat"), system(relevance={"3": 2, "2": 1, "4": 0})],
    ]
    (folder / "test.jsonl").write_text("\n".join(mmdialog.Dialog(turns=each).model_dump_json() for each in dialogs))
    (folder / "shop.yaml").write_text(
        "data: {test: test.jsonl, catalog: {path: shop.csv, title: name, taxonomy: [kind], attributes: [colour], "
        "price: price}}\nassistant: {parser: {type: rules}, retriever: {type: keywords}}"
    )
    return mmdialog.run(folder / "shop.yaml", out=folder / "run")


@pytest.fixture(scope="module")
def assistant(shop):
    return mmdialog.load(shop.folder)


def ids(reply):
    return [each.id for each in reply.items]


def test_a_run_needs_no_model(assistant, shop):
    reply = assistant.reply([user("a bag")])
    assert (reply.text, ids(reply), reply.request.intent) == ("I found Hello Kitty Bag, at $12.", ["4"], "search")
    assert [each.amount for each in assistant.catalog.products()] == [59.99, 1078, 35, 12, None]
    assert mmdialog.evaluate(shop.folder).metrics.test == shop.metrics.test
    result = CliRunner().invoke(main, ["chat", str(shop.folder)], input="a bag\n/why\n")
    assert "I found Hello Kitty Bag" in result.stdout
    assert "search_recall@5" in CliRunner().invoke(main, ["compare", *[str(shop.folder)] * 2]).stdout


def test_a_run_needs_no_data_either(tmp_path):
    (tmp_path / "bare.yaml").write_text("assistant: {parser: {type: rules}, writer: {type: facts}}")
    outcome = mmdialog.run(tmp_path / "bare.yaml", out=tmp_path / "run")
    assert mmdialog.load(outcome.folder).reply([user("thanks")]).text == "You are welcome."


def test_the_search_is_scored_against_grades(shop, assistant):
    found = ids(assistant.reply([user("a coat")]))
    graded = sum({"3": 2, "2": 1}.get(each, 0) / math.log2(rank + 1) for rank, each in enumerate(found, 1))
    assert shop.metrics.test["search_ndcg@10"] == pytest.approx((1 + graded / (2 + 1 / math.log2(3))) / 2)
    assert shop.metrics.test["search_recall@5"] == 1
    assert (
        mmdialog.evaluate(shop.folder, ["decode.items=1"]).metrics.test["search_recall@1"]
        == (1 + (found[0] == "2")) / 2
    )


def test_a_test_scores_the_very_search_that_is_served_and_the_decoders_own_words(umd_run):
    run = RunFolder(umd_run.folder)
    served, own = mmdialog.load(run.path), mmdialog.load(run.path, ["assistant={parser: null, writer: null}"])
    dialogs = {each.id: each for each in read_dialogs(run.recipe(mmdialog.load_registry()).data.test)}
    for line in read_predictions(run):
        dialog, _, position = line.id.rpartition(":")
        turns = dialogs[dialog].turns[: int(position)]
        reply = served.reply(turns)
        assert (reply.text, ids(reply)) == (line.served_text or line.text, line.found[:5])
        assert own.reply(turns).text == line.text
    assert {"recall@1", "search_recall@5", "search_ndcg@10"} <= umd_run.metrics.floors.keys()


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        *(
            (each, "greeting")
            for each in ["Hello", "hiii!!", "heyy", "morning", "Good evening, how are you?", "Howdy partner 👋"]
        ),
        *(
            (each, "thanks")
            for each in [
                "Cheers mate",
                "thanks for the red coat",
                "Thanks in advance",
                "Thx",
                "Much obliged, you\u2019ve been marvellous",
                "ok thank u",
            ]
        ),
        *((each, "farewell") for each in ["No thanks, that's all for today.", "see ya"]),
        ("Cooool", "acknowledgement"),
    ],
)
def test_small_talk_gets_no_products(assistant, umd_run, text, topic):
    trained = mmdialog.load(umd_run.folder)
    trained.model.items.gate = lambda memory: torch.ones(1)
    for reply in assistant.reply([*SHOWN, user(text)]), trained.reply([user(text)]):
        assert (reply.request.intent, reply.request.topics, reply.items) == ("small_talk", (topic,), [])


@pytest.mark.parametrize(
    "text", ["hello kitty", "Hi! A black coat, please", "thanks, now a bag", "nice coats", "Hallo, ich suche eine coat"]
)
def test_a_polite_request_is_still_a_search(assistant, text):
    assert assistant.reply([user(text)]).items


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What color is the second one?", "Marlow Coat has the colours red and blue."),
        ("Thanks. How much is number 1?", "The price of Tamsin Coat is $59.99."),
        ("what does the last one cost", "The catalog does not give the price of Plain Coat."),
    ],
)
def test_a_question_about_a_shown_product_is_answered_from_the_table(assistant, question, answer):
    reply = assistant.reply([*SHOWN, user(question)])
    assert (reply.text, reply.items) == (answer, [])


@pytest.mark.parametrize("text", ["something nice for a wedding", "evening wear", "which bags are this colour?"])
def test_a_search_in_other_words_is_neither_small_talk_nor_a_question(assistant, text):
    assert assistant.reply([*SHOWN, user(text)]).request.intent == "search"


def test_it_is_the_product_that_the_user_last_pointed_at(assistant):
    turns = [*SHOWN, user("What colour is the first?"), system("Red."), user("How much is it?")]
    assert assistant.reply(turns).text == "The price of Tamsin Coat is $59.99."


def rerun_on(shop, folder, rows):
    (folder / "other.csv").write_text("\n".join(["id,name,kind,colour,price", *(f"{row},,," for row in rows)]))
    (folder / "run/metrics.json").unlink(missing_ok=True)
    changes = {"data.catalog.path": folder / "other.csv", "data.test": None}
    return mmdialog.run(shop.folder / "recipe.yaml", changes, folder / "run").folder


def test_tied_products_come_in_one_order_however_many_are_asked_for(shop, tmp_path):
    run = rerun_on(shop, tmp_path, [*(f"p{n},coat" for n in range(40)), "best,coat coat"])
    for count in (1, 5, 20):
        found = ids(mmdialog.load(run, [f"decode.items={count}"]).reply([user("coat")]))
        assert found == ["best", *(f"p{n}" for n in range(count - 1))]


def test_an_unfinished_run_never_keeps_the_index_of_another_catalog(shop, tmp_path):
    for rows in (["a,coat", "b,scarf"], ["b,scarf", "a,coat"]):
        assert ids(mmdialog.load(rerun_on(shop, tmp_path, rows)).reply([user("coat")])) == ["a"]


def test_a_score_that_the_first_run_lacks_is_not_tested(shop, tmp_path):
    deeper = mmdialog.run(shop.folder / "recipe.yaml", ["decode.items=20"], tmp_path).folder
    words = ["compare", str(shop.folder), str(deeper), "--metric", "search_recall@20", "--format", "csv"]
    assert ",1.0,,,,,," in CliRunner().invoke(main, words).stdout.splitlines()[-1]


def test_a_decoder_cannot_announce_products_that_are_not_there(umd_run):
    trained = mmdialog.load(umd_run.folder)
    trained.model.items.gate = lambda memory: -torch.ones(1)
    for said, kept in {
        "a blue boot.": False,
        "here are three.": False,
        "it is red.": True,
        "we deliver on mondays.": True,
    }.items():
        trained.model.text.generate = lambda *_, said=said: [[mmdialog.Hypothesis(said, 0.0)]]
        assert (trained.reply([user("a coat"), system(items=["coat-red"]), user("and?")]).text == said) == kept


class Fixed(Parser):
    class Options(Parser.Options):
        type: Literal["fixed"] = "fixed"

    def parse(self, example):
        return self.request


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"filters": Filters(max_price=59.99)}, {"1", "3"}),
        ({"filters": Filters(min_price=1000)}, {"2"}),
        ({"filters": Filters(wanted={"Colour": ("Blue", "black")})}, {"2", "3"}),
        ({"filters": Filters(unwanted={"colour": ("red",)})}, {"3", "5"}),
        ({"filters": Filters(categories=("bag",))}, set()),
        ({"filters": Filters(wanted={"colour": "red"})}, {"1", "2"}),
        ({"filters": Filters(unwanted_categories=("bag",))}, {"1", "2", "3", "5"}),
        ({"order": "cheapest"}, ["3", "1", "2", "5"]),
        ({"order": "dearest"}, ["2", "1", "3", "5"]),
        ({"intent": "shop_question"}, []),
    ],
)
def test_the_search_obeys_the_request(shop, registry, asked, expected):
    registry.add(Fixed)
    assistant = mmdialog.load(shop.folder, ["assistant.parser.type=fixed"], registry=registry)
    assistant.parser.request = Request(text="coat", **asked)
    assert type(expected)(ids(assistant.reply([user("anything")]))) == expected


def test_another_retriever_never_takes_up_the_saved_index(umd_run):
    assistant = mmdialog.load(umd_run.folder, ["assistant.retriever.type=keywords"])
    assert ids(assistant.reply([user("a red boot")]))[0] == "boot-red"


def test_a_catalog_is_swapped_into_a_run_with_no_model(shop, tmp_path):
    run = mmdialog.run(shop.folder / "recipe.yaml", out=tmp_path / "run").folder
    (tmp_path / "new.csv").write_text(TABLE.replace("Alder", "Birch"))
    assert CliRunner().invoke(main, ["catalog", "index", str(run), str(tmp_path / "new.csv")]).exit_code == 0
    assert ids(mmdialog.load(run).reply([user("birch")])) == ["3"]


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"data": {"type": "scenes"}}, "model: this key is required, unless"),
        ({"assistant": {"retriever": {"type": "keywords"}}}, "has no products to search"),
        ({"assistant": {"writer": {"type": "decoder"}}}, "'decoder' needs a model"),
        ({"assistant": {"writer": {"type": "fact"}}}, "Did you mean 'facts'"),
    ],
)
def test_steps_that_cannot_work_are_refused_before_a_folder_is_made(tmp_path, recipe, message):
    (tmp_path / "recipe.yaml").write_text(json.dumps(recipe))
    with pytest.raises(UserError, match=message):
        mmdialog.run(tmp_path / "recipe.yaml", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()

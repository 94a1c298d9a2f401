import pytest
import yaml

import mmdialog
from tests.tiny import system, user

KEYWORDS_ONLY = {"retriever": {"of": {"meaning": None, "looks": None}}}


@pytest.fixture(scope="session")
def shop_of(tmp_path_factory):
    """Makes the folder of an `assistant` run over a table. By default it needs no pretrained model."""

    def make(table, catalog, assistant=KEYWORDS_ONLY):
        folder = tmp_path_factory.mktemp("shop")
        (folder / "products.csv").write_text(table, encoding="utf-8")
        recipe = {"extends": "assistant", "data": {"catalog": {"path": "products.csv", **catalog}}}
        (folder / "shop.yaml").write_text(yaml.safe_dump(recipe | {"assistant": assistant}))
        return mmdialog.run(folder / "shop.yaml", out=folder / "run").folder

    return make


@pytest.fixture(scope="session")
def talk():
    """The reply to the last of some messages."""

    def reply_to(assistant, *messages):
        turns = []
        for message in messages:
            turns.append(user(message))
            reply = assistant.reply(turns)
            turns.append(system(reply.text, items=[each.id for each in reply.items]))
        return reply

    return reply_to

"""`catalog index` under a running server."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
import pytest

import mmdialog
from mmdialog.web import chat
from mmdialog_plugins.catalogs.indexing import index_catalog
from tests.chat.requests import plain_photo, saying

SHOWING_A_COAT = saying("like this", items=["coat-blue"])


@pytest.fixture
def withdraw(shop, umd_run, tmp_path, registry):
    """Swaps in the first catalog, less the products that have one of these words."""
    table = Path(mmdialog.load_recipe(umd_run.folder / "recipe.yaml", [], registry).data.catalog.path)

    def swap(*words):
        lines = [line for line in table.read_text().splitlines() if not any(word in line for word in words)]
        (tmp_path / "new.csv").write_text("\n".join(lines))
        index_catalog(shop, tmp_path / "new.csv", None, registry)

    return swap


def interrupt(monkeypatch, owner, name, first):
    """Has `first` happen as the next call of a function begins."""
    function = getattr(owner, name)

    def interrupted(*arguments, **options):
        monkeypatch.setattr(owner, name, function)
        first()
        return function(*arguments, **options)

    monkeypatch.setattr(owner, name, interrupted)


def test_thirty_two_clients_get_the_replies_that_one_gets_before_during_and_after_a_swap(client, withdraw):
    def dialog(number):
        photo = plain_photo(colour=(8 * number, 90, 255 - 8 * number))
        return {"id": str(number), **saying("a red boot " * (number % 4), images=[photo], items=["coat-blue"])}

    def shopper(dialog):
        """Its replies, up to the first that it asked for once the swap was over."""
        replies = []
        with httpx.Client(base_url=client.base_url, trust_env=False, timeout=120, verify=False) as own:
            while True:
                is_last = swapped.is_set()
                replies.append(own.post("/reply", json=dialog).raise_for_status().json())
                own.get("/photo?id=coat-blue").raise_for_status()
                if is_last:
                    return replies
                if len(replies) == 1:
                    under_way.wait(120)

    def alone():
        return [client.post("/reply", json=each).raise_for_status().json() for each in dialogs]

    dialogs, under_way, swapped = list(map(dialog, range(32))), threading.Barrier(33), threading.Event()
    before = alone()
    with ThreadPoolExecutor(32) as pool:
        together = pool.map(shopper, dialogs)
        try:
            under_way.wait(120)
            withdraw("boot")
        finally:
            swapped.set()
    after = alone()
    assert before != after
    for replies, old, new in zip(together, before, after, strict=True):
        assert (replies[0], replies[-1], "boot-" in str(new["items"])) == (old, new, False)
        assert replies == [old] * replies.index(new) + [new] * replies.count(new)
    assert len({each["items"][0]["score"] for each in before}) == 32


@pytest.mark.parametrize(
    "moment", [(mmdialog.Assistant, "reply_to"), (mmdialog.data.photos, "open_photo")], ids=["reply", "photo"]
)
def test_a_request_that_a_swap_overtakes_is_answered_from_the_new_catalog(client, withdraw, monkeypatch, moment):
    interrupt(monkeypatch, *moment, partial(withdraw, "boot"))
    overtaken = client.post("/reply", json=SHOWING_A_COAT).raise_for_status().json()
    assert overtaken == client.post("/reply", json=SHOWING_A_COAT).json()
    assert client.get("/about").json()["products"] == 6


def test_a_photo_that_a_swap_removes_is_served_from_the_new_catalog(client, withdraw, monkeypatch):
    interrupt(monkeypatch, chat, "encoded_photo", partial(withdraw, "boot"))
    assert [client.get(f"/photo?id={each}").status_code for each in ("coat-blue", "boot-red")] == [200, 404]


def test_a_swap_that_overtakes_the_opening_of_another_wins(client, withdraw, monkeypatch, caplog):
    withdraw("boot")
    interrupt(monkeypatch, mmdialog.assistant.loading, "Catalog", partial(withdraw, "boot", "shirt"))
    assert (client.get("/about").json()["products"], "stays on offer" in caplog.text) == (3, False)


def test_a_damaged_swap_leaves_the_earlier_catalog_on_offer(client, shop, withdraw, caplog):
    withdraw("boot")
    shutil.rmtree(shop / "swapped_catalogs/1/catalog")
    assert client.post("/reply", json=SHOWING_A_COAT).status_code == 200
    assert "stays on offer" in caplog.text

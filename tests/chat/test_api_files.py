"""A run from someone else may name any file of the machine that serves it."""

import json
import os
import shutil

import pytest
from PIL import Image

import mmdialog
from mmdialog.assistant.example_prompts import example_prompts
from mmdialog.web.chat import withheld_files
from tests.chat.requests import saying


def advice(run, *folders):
    assistant = mmdialog.load(run)
    return list(withheld_files(assistant, example_prompts(run, assistant), (run, *folders)))


def test_only_photos_in_the_run_or_in_a_named_folder_are_served(shop, restock, connect, tmp_path):
    (private := tmp_path / "shop photos").mkdir()
    Image.new("RGB", (8, 8)).save(secret := private / "secret.png")
    (shop / "link.png").symlink_to(secret)
    (shop / "linked").symlink_to(private)
    shutil.copy(secret, shop / "own.png")
    os.mkfifo(shop / "pipe.png")
    outside = {
        "coat-red": str(secret),
        "coat-blue": f"../../{private.name}/secret.png",
        "boot-red": "../link.png",
        "boot-blue": "../linked/secret.png",
    }
    names = outside | {"shirt-red": "../own.png", "shirt-blue": "../pipe.png"}
    restock(lambda product: {"photo": names.get(product.id, "")})
    for folders, status in ([shop], 404), ([shop, private], 200):
        client = connect(shop, folders=folders)
        statuses = {each: client.get("/photo", params={"id": each}).status_code for each in names}
        assert statuses == dict.fromkeys(outside, status) | {"shirt-red": 200, "shirt-blue": 404}
    [line] = advice(shop)
    assert (line.endswith(f"--photos '{private}'"), advice(shop, private)) == (True, [])


def test_a_photo_that_changes_in_place_is_served_anew(shop, restock, connect):
    restock(lambda product: {"photo": "../own.png"})
    client, served = connect(shop), set()
    for side, colour in (8, "red"), (80, "blue"):
        Image.new("RGB", (side, side), colour).save(shop / "own.png")
        served.add(client.get("/photo?id=coat-red").raise_for_status().content)
    assert len(served) == 2


@pytest.mark.parametrize("is_inside", [True, False])
def test_an_examples_streams_are_used_only_from_inside_the_run(avsd_run, opening, connect, tmp_path, is_inside):
    run = shutil.copytree(avsd_run.folder, tmp_path / "moved")
    if not is_inside:
        (run / "sample.jsonl").write_text(opening.model_dump_json(exclude_defaults=True))
    client, dialog = connect(run), saying(opening.turns[0].text) | {"texts": opening.texts}
    weights = json.dumps(client.post("/why", json=dialog | {"example": 0}).raise_for_status().json())
    assert (weights != json.dumps(client.post("/why", json=dialog).json())) == is_inside
    assert client.get("/about").json()["example_grounding"][0]["streams"] == list(opening.streams) * is_inside
    assert bool(advice(run)) != is_inside

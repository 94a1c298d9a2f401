import io
import json

import pytest
from fastapi.testclient import TestClient
from PIL import Image

from mmdialog.judging.folder import JudgingFolder
from mmdialog.judging.records import FACTORS
from mmdialog.web.judging import judging_app

WINS = dict.fromkeys(FACTORS, "win")


@pytest.fixture
def client(opened):
    with TestClient(judging_app(*opened, "127.0.0.1"), base_url="http://127.0.0.1:8765") as client:
        yield client


@pytest.fixture
def save(client, opened):
    body = {"sample": opened[0].sample.id, "judge": "Ann", "verdicts": WINS}
    return lambda position, headers=None, **changes: client.post(
        f"/api/pairs/{position}", json=body | changes, headers=headers
    )


def test_nothing_sent_names_a_run_or_a_side(client, opened, tmp_path):
    pairs = [client.get(f"/api/pairs/{position}?judge=Ann").json() for position in range(12)]
    sent = json.dumps([pairs, client.get("/api/progress?judge=Ann").json()])
    digests = [run.predictions[:8] for run in opened[0].sample.runs]
    for secret in ["north", "south", "swapped", "score", ".png", str(tmp_path), *digests]:
        assert secret not in sent
    assert {pair["replies"][0]["text"] for pair in pairs} == {"cold", "warm"}


def test_a_preference_reaches_the_right_run_from_either_side(client, save, judge):
    for position in range(12):
        shown_first = client.get(f"/api/pairs/{position}?judge=Ann").json()["replies"][0]["text"]
        verdicts = dict.fromkeys(FACTORS, "win" if shown_first == "cold" else "loss")
        assert save(position, verdicts=verdicts).status_code == 200
        assert client.get(f"/api/pairs/{position}?judge=Ann").json()["verdicts"] == verdicts
    assert client.get("/api/pairs/0?judge=Bo").json()["verdicts"] == {}
    assert json.loads(judge("north", "south", "--json").stdout)["factors"]["fluency"]["win"] == 1
    assert json.loads(judge("south", "north", "--json").stdout)["factors"]["fluency"]["loss"] == 1


def test_what_is_refused_is_not_saved(save, opened):
    assert save(0, sample="an older tab's").status_code == 409
    assert save(12).status_code == save(-1).status_code == 404
    assert save(0, verdicts={"fluency": "win"}).status_code == 422
    assert save(0, judge=" ").json() == {"detail": "judge: write a name of 1 to 60 printable characters."}
    assert save(0, judge="a\x1b[2J").status_code == 422
    for origin in ["http://other.example", "http://127.0.0.1:9", "null"]:
        assert save(0, headers={"Origin": origin}).status_code == 403
    assert JudgingFolder(opened[0].path).judges() == []
    assert save(0, headers={"Origin": "http://127.0.0.1:8765"}).status_code == 200


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:1", 200), ("[::1]:1", 200), ("other.example", 403), ("127.0.0.1.example", 403)]
)
def test_only_the_servers_own_names_are_answered(client, host, status):
    assert client.get("/", headers={"Host": host}).status_code == status


def test_only_assets_and_the_samples_photos_are_served(client, opened):
    photo = Image.open(io.BytesIO(client.get("/photos/0").content))
    assert (photo.format, photo.size) == ("JPEG", (320, 320))
    for address in [f"/photos/{len(opened[1])}", "/photos/-1", "/photos/coat-red.png", "/sample.json", "/docs"]:
        assert client.get(address).status_code in (404, 422)
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]

import io
import json

import pytest
from fastapi.testclient import TestClient
from PIL import Image

from mmdialog.judging.folder import JudgingFolder, claim
from mmdialog.judging.records import FACTORS
from mmdialog.judging.sampling import draw_sample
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


@pytest.fixture
def pairs(client, opened):
    return client.get("/api/pairs", params={"sample": opened[0].sample.id, "start": 0, "count": 25}).json()


def answers_of(client, judge):
    return client.get("/api/progress", params={"judge": judge}).json()["answers"]


def test_nothing_sent_names_a_run_or_a_side(client, pairs, opened, tmp_path):
    sent = json.dumps([pairs, client.get("/api/progress?judge=Ann").json()])
    digests = [run.predictions[:8] for run in opened[0].sample.runs]
    for secret in ["north", "south", "swapped", "score", ".png", str(tmp_path), *digests]:
        assert secret not in sent
    assert {pair["replies"][0]["text"] for pair in pairs} == {"cold", "warm"}


def test_a_preference_reaches_the_right_run_from_either_side(client, pairs, save, judge):
    for position, pair in enumerate(pairs):
        verdicts = dict.fromkeys(FACTORS, "win" if pair["replies"][0]["text"] == "cold" else "loss")
        assert save(position, verdicts=verdicts).status_code == 200
        assert answers_of(client, "Ann")[position]["verdicts"] == verdicts
    assert answers_of(client, "Bo") == [None] * 12
    assert json.loads(judge("north", "south", "--json").stdout)["factors"]["fluency"]["win"] == 1
    assert json.loads(judge("south", "north", "--json").stdout)["factors"]["fluency"]["loss"] == 1


def test_a_request_that_arrives_late_or_twice_undoes_no_correction(client, save, opened):
    corrected = {"verdicts": dict.fromkeys(FACTORS, "tie"), "revision": 2}
    assert save(0, **corrected).json() == save(0, revision=1).json() == save(0, **corrected).json() == corrected
    assert answers_of(client, "Ann")[0] == corrected
    assert len((opened[0].path / "judgements.jsonl").read_bytes().splitlines()) == 1


def test_identical_replies_are_not_asked(runs, rewrite, registry, tmp_path, judge):
    rewrite(runs[1], lambda line: {"text": " cold\n"})
    sample, photo_files = draw_sample(runs, 1000, 1, registry)
    with (
        claim(tmp_path / "out", sample) as folder,
        TestClient(judging_app(folder, photo_files, "127.0.0.1"), base_url="http://127.0.0.1") as client,
    ):
        pairs = client.get("/api/pairs", params={"sample": sample.id, "start": 0, "count": 25}).json()
        assert [pair["replies"][0]["cards"] != pair["replies"][1]["cards"] for pair in pairs] == [True] * 4
        for position in range(4):
            client.post(f"/api/pairs/{position}", json={"sample": sample.id, "judge": "Ann", "verdicts": WINS})
    assert sorted(folder.verdicts_of("Ann")) == [f"test-{number}:1" for number in range(4)]
    summary = json.loads(judge("--json", "--out", folder.path).stdout)
    assert (summary["pairs_identical"], summary["factors"]["fluency"]["tie"]) == (8, pytest.approx(8 / 12))


def test_a_full_disk_is_told_to_the_judge(save, opened):
    (opened[0].path / "judgements.jsonl").mkdir()
    assert (save(0).status_code, opened[0].judges()) == (507, [])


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

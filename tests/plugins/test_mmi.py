import json
import shutil

import pytest
import torch

import mmdialog
from mmdialog import Example, Hypothesis, NBestLists
from mmdialog.data import question_of
from mmdialog.nn.tensors import load_tensors
from mmdialog.training.loop import Trainer
from mmdialog_plugins.mmi import MMI, reverse
from tests.tiny import SMALL_AVSD, model_and_store, system, user

ASKED = Example((user("who is there ?"), system("a man"), user("what does"), user("he hold ?")), texts={"caption": "c"})
HYPOTHESES = [Hypothesis("i can't tell", -1.0), Hypothesis("a cup", -2.0), Hypothesis("he holds a cup", -4.0)]
BACKWARD = {"i can't tell": -9.0, "a cup": -5.0, "he holds a cup": -4.0}


def backward_model(examples):
    return [BACKWARD[question_of(example)] for example in examples]


def restored(weight):
    reranker = MMI(MMI.Options())
    reranker.restore({"lambda": weight}, lambda name: backward_model)
    return reranker


@pytest.mark.parametrize(("weight", "best"), [(0.0, "i can't tell"), (0.4, "a cup"), (0.9, "he holds a cup")])
def test_reranking_is_eq_2(weight, best):
    (reranked,) = restored(weight).rerank([ASKED], [HYPOTHESES])
    assert reranked[0].text == best
    expected = {text: (1 - weight) * forward + weight * BACKWARD[text] for text, forward in HYPOTHESES}
    assert dict(reranked) == pytest.approx(expected)


def test_lambda_zero_changes_nothing_even_with_ties():
    tied = [each._replace(score=-1.0) for each in HYPOTHESES]
    assert restored(0.0).rerank([ASKED, ASKED], [HYPOTHESES, tied]) == [HYPOTHESES, tied]


def test_the_reverse_model_never_sees_the_question_that_it_scores():
    reversed_ = reverse(Example(ASKED.turns, system("a cup"), ASKED.texts))
    assert reversed_.turns == (user("who is there ?"), system("a man"), user("a cup"))
    assert reversed_.target.text == "what does he hold ?"
    assert reversed_.texts == ASKED.texts


def test_the_reverse_model_meets_one_form_in_training_and_reranking():
    transforms, scored = [], []

    def train(name, transform):
        transforms.append(transform)
        return lambda examples: scored.extend(examples) or backward_model(examples)

    MMI(MMI.Options()).fit(train, NBestLists([ASKED], [HYPOTHESES], lambda choices: 0.0))
    assert scored == [transforms[0](Example(ASKED.turns, system(each.text), ASKED.texts)) for each in HYPOTHESES]


def test_the_grid_picks_the_smallest_lambda_that_scores_best():
    validation = NBestLists([ASKED], [HYPOTHESES], lambda choices: float(choices == [1]))
    fitted = MMI(MMI.Options()).fit(lambda name, transform: backward_model, validation)
    assert fitted["lambda"] == 0.22  # "a cup" overtakes above 1/5.
    assert [weight for weight, _ in fitted["validation_curve"]] == pytest.approx([n / 50 for n in range(51)])


def test_one_run_trains_both_directions_and_reports_both_scores(avsd_run):
    forward, backward = (
        load_tensors(f / "weights.safetensors")[0] for f in (avsd_run.folder, avsd_run.folder / "reverse")
    )
    assert forward.keys() == backward.keys()
    assert not torch.equal(forward["text.rnn.weight_hh_l0"], backward["text.rnn.weight_hh_l0"])
    assert avsd_run.metrics.reranker["metric"] == "cider"
    assert avsd_run.metrics.without_reranker.keys() == avsd_run.metrics.test.keys()
    assert "non_answers" in avsd_run.metrics.test


@pytest.mark.parametrize("weight", [0.0, 1.0])
def test_chat_and_testing_rerank_alike_with_the_saved_lambda(avsd_run, tmp_path, weight):
    folder = shutil.copytree(avsd_run.folder, tmp_path / "run")
    (folder / "reranker.json").write_text(json.dumps({"lambda": weight}))
    outcome = mmdialog.evaluate(folder)
    assert (outcome.metrics.test == outcome.metrics.without_reranker) == (weight == 0)
    tested = json.loads((outcome.folder / "predictions.jsonl").read_text().splitlines()[0])
    dialog = next(model_and_store("avsd", SMALL_AVSD)[1].dialogs("test"))
    reply = mmdialog.load(folder).reply(dialog.turns[:1], texts=dialog.texts, streams=dialog.streams)
    assert reply.text == tested["text"]


def test_the_reverse_model_resumes_like_any_run(avsd_run, tmp_path, monkeypatch):
    step = Trainer._step

    def stop_within_reverse(trainer, batch):
        if trainer.folder.path.name == "reverse" and trainer.state.step == 2:
            raise KeyboardInterrupt
        step(trainer, batch)

    overrides = [*SMALL_AVSD, "train.checkpoint_minutes=0"]
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_step", stop_within_reverse)
        with pytest.raises(KeyboardInterrupt):
            mmdialog.run("avsd", overrides, tmp_path / "run")
    resumed = mmdialog.run("avsd", overrides, tmp_path / "run")
    assert "Resuming from step 2." in (resumed.folder / "log.txt").read_text()
    files = [folder / "reverse" / "weights.safetensors" for folder in (resumed.folder, avsd_run.folder)]
    assert files[0].read_bytes() == files[1].read_bytes()
    assert resumed.metrics.test == avsd_run.metrics.test

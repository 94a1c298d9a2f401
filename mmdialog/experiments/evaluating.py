"""Tests a trained model, and writes its predictions, scores and report."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from copy import copy
from functools import partial
from os import PathLike
from pathlib import Path

from mmdialog.assistant.assistant import Assistant, TestReply
from mmdialog.assistant.loading import open_assistant, saved_recipe
from mmdialog.assistant.search import CatalogSearch
from mmdialog.core.dialog import Example
from mmdialog.core.files import read_json, write_json
from mmdialog.core.findings import Findings
from mmdialog.core.overrides import Overrides
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.processes import ProcessGroup
from mmdialog.core.progress import progress
from mmdialog.core.registry import Registry
from mmdialog.data.cache import digest
from mmdialog.data.examples import batched
from mmdialog.data.preparing import refuse_shared_subjects
from mmdialog.experiments.controls import shuffled
from mmdialog.experiments.cuts import count_cuts_in_store
from mmdialog.experiments.job import Job, prepare_job
from mmdialog.experiments.outcome import Outcome
from mmdialog.experiments.reporting import write_report
from mmdialog.experiments.trained_dialogs import without_training_dialogs
from mmdialog.experiments.wrong_replies import with_drawn_negative_texts
from mmdialog.model.allocator import reusing_memory
from mmdialog.reports.cases import Case
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.locking import refuse_links
from mmdialog.runs.predictions import Prediction, write_predictions
from mmdialog.runs.shown_photos import ShownPhotos, is_own
from mmdialog.runs.staging import staged_results
from mmdialog.scoring.floors import TrainingPriors
from mmdialog.scoring.results import RankingCase, ReplyRankingCase, Results, SearchCase, TextCase, score_cases

_EXAMPLES_BEHIND_FLOORS = 200_000


def evaluate(
    folder: str | PathLike[str],
    overrides: Overrides = (),
    out: str | Path | None = None,
    *,
    registry: Registry | None = None,
    trust_metric_code: bool = False,
    photo_folders: Sequence[str | Path] = (),
) -> Outcome:
    """Test a run again, with other `data`, `assistant`, `decode` or `test` settings. Its own results stay."""
    registry = registry or load_registry()
    run = RunFolder(Path(folder))
    recipe = saved_recipe(run, overrides, ("data", "assistant", "decode", "test"), registry)
    job = prepare_job(recipe, registry, trust_metric_code)
    job.require_splits(recipe.test.split)
    manifest = job.store.manifest
    refuse_shared_subjects(set(run.info().training_subjects), manifest.subjects[recipe.test.split], recipe.test.split)
    assistant = open_assistant(run, recipe, registry, job.store)
    count_cuts_in_store(assistant.model, job.store)
    name = digest([recipe.as_data(), job.fingerprints(), run.history() if recipe.model else []])[:8]
    target = Path(out) if out else run.path / "evaluations" / name
    if not out:
        job.processes.on_main(lambda: refuse_links(run.path))
    of_own_data = is_own(recipe.data) or is_own(run.recipe(registry).data)
    photos = ShownPhotos([run], map(Path, photo_folders), of_own_data=of_own_data)
    with ExitStack() as held:
        staged = job.processes.on_main(lambda: held.enter_context(staged_results(target, may_replace=not out)))
        job.processes.on_main(lambda: staged.write_recipe(recipe))
        results = score_test_split(job, assistant, run, staged, {}, photos)
        job.processes.on_main(held.close)
    return Outcome(target, results)


def score_test_split(
    job: Job, assistant: Assistant, run: RunFolder, out: RunFolder, timing: dict[str, float], photos: ShownPhotos
) -> Results:
    recipe, protocol = job.recipe, job.scoring.protocol
    split = job.store.examples(recipe.test.split)
    examples = list(split.last_of_each_dialog() if protocol.last_turn_only else split)
    examples = without_training_dialogs(examples, job, run)
    if recipe.test.negative_texts:
        examples = list(with_drawn_negative_texts(examples, recipe.test.negative_texts, recipe.test.split))
    candidates = [example.target.candidates(protocol.negatives) if example.target else () for example in examples]
    asked = shuffled(examples, recipe.test.shuffle, recipe.train.seed) if recipe.test.shuffle else examples
    started = time.perf_counter()
    test = partial(assistant.test, depth=job.scoring.search_depth)
    replies = answer_all(test, asked, candidates, recipe.decode.batch_size, "Testing", job.processes)
    timing = {**timing, "replies_per_second": len(replies) / (time.perf_counter() - started)}

    def record() -> Results:
        results = _score(job, examples, candidates, replies, _baseline_searches(job, assistant, asked))
        results.baseline_name = recipe.test.baseline.type if recipe.test.baseline and results.baseline else ""
        results.split, results.timing, results.notes = recipe.test.split, timing, _notes(job, run)
        results.warnings = results.warnings if recipe.model else []  # They are about training.
        if recipe.reranker:
            results.reranker = {key: each for key, each in read_json(run.reranker_file).items() if key[:1] != "_"}
        pairs = list(zip(examples, replies, strict=True))
        write_predictions(out, (_prediction(job, *pair) for pair in pairs))
        if recipe.test.split == "test":
            texts = {each.id: reply.scored.text for each, reply in pairs}
            job.registry.build(recipe.data, Findings()).write(texts, out.path)
        cases = [
            Case(example.id, seen, reply.scored, references_of(example) if recipe.scores_texts else ())
            for example, seen, reply in zip(examples, asked, replies, strict=True)
        ]
        write_report(assistant, cases, results, protocol, run, out, photos)
        write_json(out.metrics_file, results.model_dump())
        return results

    return job.processes.on_main(record)


def answer_all[Answered](
    answer: Callable[[Sequence[Example], Sequence[Sequence[str]]], list[Answered]],
    examples: Sequence[Example],
    candidates: Sequence[Sequence[str]],
    size: int,
    label: str,
    processes: ProcessGroup,
) -> list[Answered]:
    """Processes share out whole batches of this `size`, so each example is answered as a lone process would."""
    starts, replies = processes.share(range(0, len(examples), size)), []
    with progress(label, len(starts)) as advance, reusing_memory():
        for start in starts:
            replies += answer(examples[start : start + size], candidates[start : start + size])
            advance(1)
    return [reply for share in processes.gather(replies) for reply in share]


def _notes(job: Job, run: RunFolder) -> list[str]:
    notes = job.store.findings.lines()
    splits, scored = job.store.manifest.splits, job.recipe.test.split
    if job.recipe.train.optional and not run.history()[-1].epoch:
        notes.append("The model was not fine-tuned in this run.")
    if not splits[scored].replies:
        notes.append(f"Nothing was scored, as data.{scored} names no dialogs.")
    elif splits[scored].texts and not splits["train"].dialogs:
        notes.append("Text floors come from the training replies, and data.train names none.")
    if scored == "valid":
        notes.append("These are scores of the validation split. The test split was not answered.")
    if run.latest_swap():
        notes.append("This test used the products of data.catalog, and not those that were swapped into the run.")
    if what := job.recipe.test.shuffle:
        notes.append(f"This is a control: the test examples had their {what} shuffled.")
    return notes


def references_of(example: Example) -> tuple[str, ...]:
    assert example.target
    return example.target.truths()


def _grades(job: Job, example: Example) -> dict[str, float]:
    """What a search should find. Users get one only in answer to a turn of their own."""
    assert example.target
    is_asked = bool(example.turns) and example.turns[-1].speaker == "user"
    return example.target.grades() if is_asked and job.recipe.searches and len(job.store.catalog) else {}


def _baseline_searches(job: Job, assistant: Assistant, examples: Sequence[Example]) -> list[list[str] | None]:
    """What `test.baseline` finds for the same requests."""
    if not (job.recipe.test.baseline and assistant.search and examples):
        return [None] * len(examples)
    simpler = copy(assistant)
    simpler.search = CatalogSearch(assistant.search.retriever.resources.build(job.recipe.test.baseline))
    batches = batched(examples, job.recipe.decode.batch_size)
    queries = (query for batch in batches for query in simpler.find(batch, job.scoring.search_depth))
    return [[product.id for product, _ in query.result.found] for query in queries]


def _score(
    job: Job,
    examples: list[Example],
    candidates: Sequence[Sequence[str]],
    replies: list[TestReply],
    baseline: list[list[str] | None],
) -> Results:
    texts, rankings, searches, reply_rankings = [], [], [], []
    for example, ids, (_, found, reply, merits), simpler in zip(examples, candidates, replies, baseline, strict=True):
        assert example.target
        case = example.dialog_id, example.target.tag
        if job.recipe.scores_texts and (references := references_of(example)):
            texts.append(TextCase(*case, references, reply.text, reply.hypotheses[0].text if reply.hypotheses else ""))
        if scores := {item.id: item.score for item in reply.items}:
            rankings.append(RankingCase(*case, [example.product(each) for each in ids], [scores[each] for each in ids]))
        if merits:
            reply_rankings.append(ReplyRankingCase(*case, example.target.reply_candidates(), merits))
        if grades := _grades(job, example):
            searches.append(SearchCase(*case, grades, found, simpler))
    priors = TrainingPriors(job.store.examples("train").at_most(_EXAMPLES_BEHIND_FLOORS))
    return score_cases(texts, rankings, job.scoring, priors, job.recipe.reranker is not None, searches, reply_rankings)


def _prediction(job: Job, example: Example, reply: TestReply) -> Prediction:
    assert example.target
    return Prediction(
        id=example.id,
        **reply.scored.as_data(),
        tag=example.target.tag,
        references=list(references_of(example)),
        right_items=list(example.target.items),
        served_text=None if reply.served.text == reply.scored.text else reply.served.text,
        found=reply.found,
        relevance=_grades(job, example),
        reply_scores=reply.reply_scores,
    )

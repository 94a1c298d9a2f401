"""`run`: prepare, train, test, report. Each stage that is already done is picked up, not repeated."""

import gc
import logging
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from accelerate.utils import extract_model_from_parallel

from mmdialog.assistant.example_prompts import save_example_prompts
from mmdialog.assistant.loading import open_assistant, open_log_probs
from mmdialog.core.decoders import LogProbs, NBestLists, Reranker, Transform
from mmdialog.core.errors import UserError
from mmdialog.core.files import write_json
from mmdialog.core.logs import logging_to
from mmdialog.core.overrides import Overrides
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.processes import ProcessGroup
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import load_recipe
from mmdialog.core.registry import Registry
from mmdialog.data.cache import build_whole, discard
from mmdialog.data.catalog import Catalog
from mmdialog.data.clip_texts import ClipText
from mmdialog.experiments.evaluating import answer_all, references_of, score_test_split
from mmdialog.experiments.indexing import save_index
from mmdialog.experiments.job import Job, prepare_training
from mmdialog.experiments.outcome import Outcome
from mmdialog.experiments.phases import train_phases
from mmdialog.experiments.trained_dialogs import remember_training_dialogs
from mmdialog.model.skeleton import DialogModel
from mmdialog.runs.checkpoint import checkpoint_weights
from mmdialog.runs.claiming import SHOWN, claim, claim_named, folder_named
from mmdialog.runs.continuing import copy_training
from mmdialog.runs.extractors import ExtractorFile, keep_extractors
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.shown_photos import ShownPhotos, mark_as_own
from mmdialog.scoring.scorer import TextScorer
from mmdialog.scoring.utility import build_reranker

logger = logging.getLogger(__name__)


def run(
    recipe: str | Path | Recipe,
    overrides: Overrides = (),
    out: str | Path | None = None,
    *,
    registry: Registry | None = None,
    trust_metric_code: bool = False,
) -> Outcome:
    """Train and test a recipe: a file, a shipped name or a `Recipe`. The same call again resumes it."""
    job = prepare_training(recipe, overrides, registry or load_registry(), trust_metric_code)
    return _carry_out(job, "run" if isinstance(recipe, Recipe) else Path(recipe).stem, out)


def save(
    model: DialogModel,
    recipe: str | Path | Recipe,
    overrides: Overrides = (),
    out: str | Path | None = None,
    *,
    trust_metric_code: bool = False,
) -> Outcome:
    """Keep a model that a program has trained as a run that every command opens, and test it on the recipe's data."""
    model = extract_model_from_parallel(model, keep_torch_compile=False)
    if model.options.reranker:
        raise UserError("A reranker is fitted by `mmdialog.run`. Build the model with model.reranker=null to save it.")
    stated = load_recipe(recipe, overrides, model.registry)
    untrained = stated.train.model_copy(update={"epochs": 0})  # `init_from` still tells what the model has seen.
    as_it_is = stated.model_copy(update={"model": model.options, "train": untrained})
    job = prepare_training(as_it_is, (), model.registry, trust_metric_code)
    return _carry_out(replace(job, given=model), "saved", out)


def _carry_out(job: Job, name: str, out: str | Path | None) -> Outcome:
    mark_as_own(job.recipe.data)
    processes, registry = job.processes, job.registry
    identity = job.recipe, job.fingerprints(), registry
    # A new model is built before its folder is made, so that a mistake in the recipe leaves none behind.
    likely = processes.on_main(lambda: RunFolder(Path(out)) if out else folder_named(name, *identity))
    has_begun = processes.on_main(lambda: likely.metrics_file.exists() or likely.first_checkpoint())
    model = None if has_begun else job.checked_model()
    with _entered_on_main(processes, claim(Path(out), *identity) if out else claim_named(name, *identity)) as folder:
        if processes.on_main(folder.metrics_file.exists):
            logger.info("%s already holds this run, finished.", folder.path)
            processes.on_main(partial(_update_what_pages_show, job, folder))
            return Outcome(folder.path, folder.results()).after_warning()
        model = _resumed_model(job, folder) or model or job.checked_model()
        processes.on_main(partial(_begin, job, model, folder, bool(folder.latest_swap())))
        with logging_to(folder.log_file) if processes.is_main else nullcontext():
            for line in [f"Run folder: {folder.home}", *job.summary(), *job.store.findings.lines()]:
                logger.info("%s", line)
            timing = train_phases(job, model, folder, lambda example: example) if model else {}
            # Testing uses the best weights as they were saved, and may need the memory.
            del model
            gc.collect()
            if job.recipe.reranker and not processes.on_main(folder.reranker_file.exists):
                _fit_reranker(job, job.recipe.reranker, folder)
            assistant = open_assistant(folder, job.recipe, registry, job.store)
            if assistant.search and len(job.store.catalog):
                save_index(assistant.search, folder, processes)
            results = score_test_split(job, assistant, folder, folder, timing, ShownPhotos(of_own_data=True))
    return Outcome(folder.home, results).after_warning()


@contextmanager
def _entered_on_main(processes: ProcessGroup, claiming: AbstractContextManager[RunFolder]) -> Iterator[RunFolder]:
    with ExitStack() as held:
        folder = processes.on_main(lambda: held.enter_context(claiming))
        if any(processes.any_of([not folder.path.is_dir()])):
            raise UserError(f"Not every machine of this job sees {folder.path}. Give --out a folder that they share.")
        yield folder
        processes.on_main(held.close)


def _update_what_pages_show(job: Job, folder: RunFolder) -> None:
    saved = folder.recipe(job.registry)
    steps = saved.assistant.model_copy(update={key: getattr(job.recipe.assistant, key) for key in SHOWN})
    if steps != saved.assistant:
        folder.write_recipe(saved.model_copy(update={"assistant": steps}))
        logger.info("Its name, greeting and examples are now the recipe's. A running server shows them once restarted.")


def _resumed_model(job: Job, folder: RunFolder) -> DialogModel | None:
    if not (checkpoint := job.processes.on_main(folder.first_checkpoint)):
        return None
    job.store.findings.include(folder.info().findings)
    return job.saved_model(folder, checkpoint_weights(checkpoint), checkpoint)


def _begin(job: Job, model: DialogModel | None, folder: RunFolder, is_swapped: bool) -> None:
    """The process may die between any two of these steps, and the next attempt then does what is left.

    Once a run `is_swapped`, the recipe's products are withdrawn, so they are not copied into it again.
    """
    is_new = not folder.first_checkpoint()
    if not is_swapped and (is_new or folder.recipe(job.registry).train.keep_photos != job.recipe.train.keep_photos):
        discard(folder.catalog_folder)
    folder.describe(job.recipe, job.registry, job.fingerprints(), job.training_subjects(folder), job.store.findings)
    remember_training_dialogs(job, folder)
    if is_new:
        assets = model.assets if model else {}
        if search := job.assistant(model).search:
            assets |= search.retriever.fit(job.store) | assets  # What came with a starting point stays.
        write_json(folder.assets_file, assets)
        save_example_prompts(() if is_swapped else job.store.dialogs("valid" if model else "test"), folder)
        if model:  # Any other index is made again in any case, and its products' vectors may still serve.
            folder.index_file.unlink(missing_ok=True)
        discard(folder.extractors_folder)
        build_whole(folder.extractors_folder, partial(_keep_extractors, job, model))
    if not is_swapped and not folder.catalog_folder.exists():
        products, copies = job.store.catalog.products(), job.recipe.train.keep_photos
        build_whole(folder.catalog_folder, lambda to: Catalog.keep(to, products, copies, job.store.findings))


def _keep_extractors(job: Job, model: DialogModel | None, folder: Path) -> None:
    def first_file(name: str) -> str:
        return next((dialog.streams[name] for dialog in job.store.dialogs("train") if name in dialog.streams), "")

    sources = model.sources() if model else ()
    keep_extractors({name: first_file(name) for kind, name, _ in sources if kind == "stream"}, folder)
    for name, options in job.recipe.data.clip_texts.items():
        ExtractorFile.of_run(folder, name).keep(options, ClipText(name, options, job.registry).weights)


def _fit_reranker(job: Job, options: Reranker.Options, folder: RunFolder) -> None:
    def train(name: str, transform: Transform) -> LogProbs:
        logger.info("Training the reranker's %s model.", name)
        changes: dict[str, object] = {"model.reranker": None, "train.keep_photos": False}
        if (start := job.recipe.train.init_from) and RunFolder(start / name).weights_file.exists():
            changes["train.init_from"] = str(start / name)
        plain = load_recipe(job.recipe, changes, job.registry)
        subjob = replace(job, recipe=plain)
        job.processes.on_main(lambda: _take_up_training(RunFolder(folder.home / name), folder.path / name, plain))
        claiming = claim(folder.path / name, plain, subjob.fingerprints(), job.registry)
        with _entered_on_main(job.processes, claiming) as subfolder:
            model = _resumed_model(subjob, subfolder) or subjob.new_model(folder.assets())
            job.processes.on_main(lambda: _begin(subjob, model, subfolder, bool(folder.latest_swap())))
            train_phases(subjob, model, subfolder, transform)
        logger.info("Fitting the reranker on validation.")
        return open_log_probs(subfolder, plain, job.registry, job.store.catalog, job.store)

    assistant = open_assistant(folder, job.recipe, job.registry, job.store, rerank=False)
    examples = [example for example in job.store.examples("valid") if references_of(example)]
    if options.fit_on and options.fit_on < len(examples):
        examples = [examples[row] for row in sorted(Random(0).sample(range(len(examples)), options.fit_on))]
    size = job.recipe.decode.batch_size
    replies = answer_all(assistant.answer, examples, [()] * len(examples), size, "Decoding validation", job.processes)
    lists = [reply.hypotheses for reply in replies]
    metric = job.scoring.metric_behind(options.metric, "model.reranker.metric")
    scorer = TextScorer([metric], [references_of(example) for example in examples], job.scoring.protocol)
    texts = [[hypothesis.text for hypothesis in hypotheses] for hypotheses in lists]

    def score(choices: Sequence[int]) -> float:
        return scorer.score([each[choice] for each, choice in zip(texts, choices, strict=True)])[options.metric]

    validation = NBestLists([example.without_target() for example in examples], lists, score)
    fitted = build_reranker(job.recipe, job.registry).fit(train, validation)
    job.processes.on_main(lambda: write_json(folder.reranker_file, fitted))


def _take_up_training(earlier: RunFolder, path: Path, recipe: Recipe) -> None:
    """In a continuation, the reranker's model goes on from that of the finished run."""
    if earlier.checkpoint_file.exists() and not path.exists():
        copy_training(earlier, path, recipe)

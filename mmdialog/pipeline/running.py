"""`run`: prepare, train, test, report. Each stage that is already done is picked up, not repeated."""

import gc
import logging
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from mmdialog.core.decoders import LogProbs, NBestLists, Reranker, Transform
from mmdialog.core.dialog import Dialog
from mmdialog.core.errors import UserError
from mmdialog.core.files import write_json, write_text
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import Overrides, load_recipe
from mmdialog.core.registry import Registry
from mmdialog.core.team import Team
from mmdialog.data.cache import build_whole, discard
from mmdialog.data.catalog import Catalog
from mmdialog.data.keywords import fit_term_weights
from mmdialog.inference.assistant import Assistant
from mmdialog.inference.loading import open_assistant, open_log_probs
from mmdialog.inference.search import TERM_WEIGHTS, ProductSearch
from mmdialog.model.skeleton import DialogModel
from mmdialog.pipeline.evaluating import Outcome, answer_all, references_of, score_test_split
from mmdialog.pipeline.job import Job, prepare_training
from mmdialog.pipeline.phases import train_phases
from mmdialog.runs.checkpoint import checkpoint_weights
from mmdialog.runs.claiming import claim, claim_named, folder_named
from mmdialog.runs.folder import RunFolder
from mmdialog.scoring.scorer import TextScorer
from mmdialog.video import save_extractors

logger = logging.getLogger(__name__)
_SAMPLE_DIALOGS = 3
_EXAMPLES_BEHIND_KEYWORDS = 100_000


def run(
    recipe: str | Path | Recipe,
    overrides: Overrides = (),
    out: str | Path | None = None,
    *,
    registry: Registry | None = None,
    trust_metric_code: bool = False,
) -> Outcome:
    """Train and test a recipe: a file, a shipped name or a `Recipe`. The same call again resumes it."""
    registry = registry or load_registry()
    job = prepare_training(recipe, overrides, registry, trust_metric_code)
    team, identity = job.team, (job.recipe, job.fingerprints(), registry)
    name = "run" if isinstance(recipe, Recipe) else Path(recipe).stem
    # A new model is built before its folder is made, so that a mistake in the recipe leaves none behind.
    likely = team.by_leader(lambda: RunFolder(Path(out)) if out else folder_named(name, *identity))
    has_begun = team.by_leader(lambda: likely.metrics_file.exists() or likely.first_checkpoint())
    model = None if has_begun else job.new_model()
    with _entered_by_leader(team, claim(Path(out), *identity) if out else claim_named(name, *identity)) as folder:
        if team.by_leader(folder.metrics_file.exists):
            logger.info("%s already holds this run, finished.", folder.path)
            return Outcome(folder.path, folder.results()).after_warning()
        model = _resumed_model(job, folder) or model or job.new_model()
        team.by_leader(partial(_begin, job, model, folder))
        with _logging_to(folder.log_file) if team.leads else nullcontext():
            for line in [f"Run folder: {folder.path}", *job.summary(), *job.store.findings.lines()]:
                logger.info("%s", line)
            timing = train_phases(job, model, folder, lambda example: example)
            # Testing uses the best weights as they were saved, and may need the memory.
            del model
            gc.collect()
            if job.recipe.model.reranker and not team.by_leader(folder.reranker_file.exists):
                _fit_reranker(job, job.recipe.model.reranker, folder)
            assistant = open_assistant(folder, job.recipe, registry, job.store)
            if assistant.model.items and len(job.store.catalog):
                team.by_leader(lambda: _save_search(assistant, folder))
            outcome = score_test_split(job, assistant, folder, folder, timing)
    return outcome.after_warning()


@contextmanager
def _entered_by_leader(team: Team, claiming: AbstractContextManager[RunFolder]) -> Iterator[RunFolder]:
    with ExitStack() as held:
        folder = team.by_leader(lambda: held.enter_context(claiming))
        if any(team.in_any([not folder.path.is_dir()])):
            raise UserError(f"Not every machine of this job sees {folder.path}. Give --out a folder that they share.")
        yield folder


def _resumed_model(job: Job, folder: RunFolder) -> DialogModel | None:
    if not (checkpoint := job.team.by_leader(folder.first_checkpoint)):
        return None
    job.store.findings.include(folder.info().findings)
    return job.saved_model(folder, checkpoint_weights(checkpoint), checkpoint)


def _begin(job: Job, model: DialogModel, folder: RunFolder) -> None:
    """The process may die between any two of these steps, and the next attempt then does what is left."""
    is_new = not folder.first_checkpoint()
    if is_new or folder.recipe(job.registry).train.keep_photos != job.recipe.train.keep_photos:
        discard(folder.catalog_folder)
    folder.describe(
        job.recipe, job.registry, job.fingerprints(), job.store.manifest.subjects["train"], job.store.findings
    )
    if is_new:
        if job.recipe.model.decoders.items:
            model.assets[TERM_WEIGHTS] = fit_term_weights(
                job.store.examples("train").at_most(_EXAMPLES_BEHIND_KEYWORDS)
            )
        write_json(folder.assets_file, model.assets)
        write_text(folder.sample_file, "".join(map(_opening, islice(job.store.dialogs("valid"), _SAMPLE_DIALOGS))))
        discard(folder.extractors_folder)
        build_whole(folder.extractors_folder, partial(_keep_extractors, job, model))
    if not folder.catalog_folder.exists():
        products, copies = job.store.catalog.products(), job.recipe.train.keep_photos
        build_whole(folder.catalog_folder, lambda to: Catalog.keep(to, products, copies, job.store.findings))


def _keep_extractors(job: Job, model: DialogModel, folder: Path) -> None:
    def first_file(name: str) -> str:
        return next(dialog.streams[name] for dialog in job.store.dialogs("train") if name in dialog.streams)

    save_extractors({name: first_file(name) for kind, name, _ in model.sources() if kind == "stream"}, folder)


def _save_search(assistant: Assistant, folder: RunFolder) -> None:
    """For the run's own catalog, and for one that was swapped in before training went on."""
    assistant.search.save(folder.vectors_file, digest := folder.weights_digest())
    if (offered := folder.offered()) is not folder:
        swapped = ProductSearch(assistant.model, Catalog(offered.catalog_folder), assistant.options)
        swapped.save(offered.vectors_file, digest)


def _opening(dialog: Dialog) -> str:
    """A JSONL line with the dialog up to the user's first words, for trying the run."""
    speakers = [turn.speaker for turn in dialog.turns]
    if "user" not in speakers:
        return ""
    opening = dialog.model_copy(update={"turns": dialog.turns[: speakers.index("user") + 1]})
    return opening.model_dump_json(exclude_defaults=True) + "\n"


def _fit_reranker(job: Job, options: Reranker.Options, folder: RunFolder) -> None:
    def train(name: str, transform: Transform) -> LogProbs:
        logger.info("Training the reranker's %s model.", name)
        plain = load_recipe(job.recipe, {"model.reranker": None, "train.keep_photos": False}, job.registry)
        subjob = replace(job, recipe=plain)
        claiming = claim(folder.path / name, plain, job.fingerprints(), job.registry)
        with _entered_by_leader(job.team, claiming) as subfolder:
            model = _resumed_model(subjob, subfolder) or subjob.new_model(folder.assets())
            job.team.by_leader(lambda: _begin(subjob, model, subfolder))
            train_phases(subjob, model, subfolder, transform)
        logger.info("Fitting the reranker on validation.")
        return open_log_probs(subfolder, plain, job.registry, job.store)

    assistant = open_assistant(folder, job.recipe, job.registry, job.store, rerank=False)
    examples = [example for example in job.store.examples("valid") if references_of(example)]
    replies = answer_all(assistant, examples, [()] * len(examples), "Decoding validation", job.team)
    lists = [reply.hypotheses for reply in replies]
    metric = job.scoring.metric_behind(options.metric, "model.reranker.metric")
    scorer = TextScorer([metric], [references_of(example) for example in examples], job.scoring.protocol)
    texts = [[hypothesis.text for hypothesis in hypotheses] for hypotheses in lists]

    def score(choices: Sequence[int]) -> float:
        return scorer.score([each[choice] for each, choice in zip(texts, choices, strict=True)])[options.metric]

    validation = NBestLists([example.without_target() for example in examples], lists, score)
    fitted = job.registry.build(options).fit(train, validation)
    job.team.by_leader(lambda: write_json(folder.reranker_file, fitted))


@contextmanager
def _logging_to(file: Path) -> Iterator[None]:
    handler = logging.FileHandler(file, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    package = logging.getLogger("mmdialog")
    level = package.level
    package.addHandler(handler)
    package.setLevel(min(package.getEffectiveLevel(), logging.INFO))
    try:
        yield
    finally:
        package.setLevel(level)
        package.removeHandler(handler)
        handler.close()

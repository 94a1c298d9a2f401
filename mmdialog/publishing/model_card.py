"""A pack's README.md. The settings and scores that it quotes are read from the pack, so they reveal no more."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from mmdialog.assistant.assistant import Assistant
from mmdialog.core.options import Block, blocks_in
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.reports.tables import TextTable, markdown_table, markdown_text, remarks, score_tables
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.layout import CATALOG
from mmdialog.scoring.results import Results


@dataclass(frozen=True)
class Extras:
    """The training data that a pack holds on request."""

    replies: bool
    dialogs: bool


@dataclass(frozen=True)
class Contents:
    """What only the packing knows."""

    original: Recipe
    """The run's own. It has local paths, so the card only names its reader and says if it started from a run."""
    files: list[str]
    replies: int
    """How many training replies the run's decoder picks from."""
    asked: Extras


def model_card(name: str, pack: RunFolder, assistant: Assistant, contents: Contents, registry: Registry) -> str:
    recipe = pack.recipe(registry)
    sections = {
        "Use": _use(shlex.quote(name), recipe, assistant, contents),
        "System": _system(pack, recipe, assistant, contents),
        "Scores": _scores(pack.results(), recipe),
        "What this pack holds": _holdings(assistant, contents),
        "Licence and limits": [
            "This card was generated, and states no licence. The terms of the training data, of the products' photos "
            "and of any pretrained model still apply. The scores are of one data set, and may not carry over to others."
        ],
    }
    parts = ["---\nlibrary_name: mmdialog\ntags: [dialog]\n---", f"# {markdown_text(name)}"]
    for title, paragraphs in sections.items():
        parts += [f"## {title}", *map(str.strip, paragraphs)]
    return "\n\n".join(parts) + "\n"


def _use(name: str, recipe: Recipe, assistant: Assistant, contents: Contents) -> Iterator[str]:
    data = []
    if recipe.data.type != "jsonl":
        data = ["data.type=jsonl", f"data.protocol={recipe.data.protocol}"]
        data += [f"data.catalog.path={name}/{CATALOG}"] * bool(len(assistant.catalog))
    data += ["test.split=test"] * (recipe.test.split != "test")
    commands = [["chat", name], ["serve", name], ["predict", name, "dialogs.jsonl"]]
    commands += [["evaluate", name]] * contents.asked.dialogs + [["evaluate", name, *data, "data.test=test.jsonl"]]
    if recipe.model:
        splits = (f"data.{split}={split}.jsonl" for split in ("train", "valid", "test"))
        commands.append(["run", f"{name}/recipe.yaml", f"train.init_from={name}", *data, *splits])
    yield "This folder is a run of mmdialog. It holds no code. In Python, `mmdialog.load(folder)` opens it."
    yield "\n".join(["```console", *(" ".join(["mmdialog", *words]) for words in commands), "```"])


def _system(pack: RunFolder, recipe: Recipe, assistant: Assistant, contents: Contents) -> Iterator[str]:
    info = pack.info()
    origins = {(kind, name): origin for kind, name, origin in info.plugins}
    blocks = blocks_in([recipe.model, recipe.assistant])
    parts = dict.fromkeys((each.kind, each.type, _hub_model(each)) for each in blocks)
    rows = [[*part, origins.get(part[:2], "")] for part in parts]
    yield markdown_table(TextTable(["part", "type", "pretrained model", "provided by"], rows, labels=4))
    if assistant.model:
        size = f"The model has {assistant.model.trainable_parameters():,} trainable parameters."
        yield f"{size} {_training(len(pack.trained_epochs()), contents.original)}"
    if any(kind == "retriever" and model for kind, _, model in parts):
        yield "A retriever's pretrained model is downloaded from the Hugging Face hub on first use."
    versions = ", ".join(f"{name} {version}" for name, version in info.versions.items())
    yield f"`recipe.yaml` has every setting. The run was made with {versions}."


def _training(epochs: int, recipe: Recipe) -> str:
    start = " It started from another run." * bool(recipe.train.init_from)
    if not epochs:
        return f"This run did not train it, and only scored it on data from the reader `{recipe.data.type}`.{start}"
    return (
        f"It was trained with the seed {recipe.train.seed}, on data from the reader `{recipe.data.type}`. "
        f"Epochs: {epochs}.{start}"
    )


def _scores(results: Results, recipe: Recipe) -> Iterator[str]:
    if not results.test:
        yield "The run was not scored."
    if recipe.test.shuffle:
        yield f"These are the scores of a control: the test examples had their {recipe.test.shuffle} shuffled."
    yield from map(markdown_table, score_tables(results))
    yield from map(markdown_text, remarks(results))


def _hub_model(block: Block) -> str:
    name = str(getattr(block, "model", None) or "")
    return "" if name.startswith("./") or os.path.isabs(name) else name


def _holdings(assistant: Assistant, contents: Contents) -> Iterator[str]:
    lines = []
    if assistant.model:
        lines.append(
            "The weights, and what was fitted with them, such as a vocabulary. These come from the training dialogs, "
            "and a model can repeat what it has learned."
        )
    if products := len(assistant.catalog):
        lines.append(f"A catalog of {products:,} products, with small copies of any photos.")
    lines += [f"`{file}`, which replies depend on." for file in contents.files]
    if contents.asked.dialogs:
        lines.append("The dialogs of every split, in `data/`, and the run's predictions.")
    else:
        lines.append("No dialogs. `evaluate` therefore cannot notice test dialogs that were trained on.")
    if contents.replies and contents.asked.replies:
        lines.append(f"The {contents.replies:,} training replies that the decoder picks its answers from.")
    elif contents.replies:
        lines.append(
            "None of the training replies that the decoder picks its answers from. It ranks the candidate replies "
            "that it is given, but cannot write one until it is trained on your dialogs."
        )
    yield "\n".join(f"- {line}" for line in lines)

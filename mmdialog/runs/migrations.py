"""Opens the runs of earlier releases. They are migrated in memory, so opening a run never changes its folder.

Format 1 was written by 0.1.0 and 0.2.0. A resumed run holds files of both formats, so each file is told by its content.
"""

from collections.abc import Mapping
from pathlib import Path

from torch import Tensor, nn
from torch.optim import Optimizer

from mmdialog.core.recipe_yaml import read_yaml
from mmdialog.data.cache import digest
from mmdialog.scoring.results import Results

Moments = dict[str, Tensor]


def unstated_keys(recipe_file: Path) -> tuple[str, ...]:
    """Format 1 had no `assistant`. A recipe that has since gained a parser and a writer still finds its run."""
    return () if "assistant" in read_yaml(recipe_file) else ("assistant.parser", "assistant.writer")


def with_all_fingerprints(saved: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """0.1.0 kept no digests of the files that a model names, so those are taken to be unchanged."""
    return {**now, **saved}


def index_origin(saved: Mapping[str, str], index: Mapping[str, Tensor], weights_digest: str) -> dict[str, str]:
    """What made a search index. In format 1 that was always the model's ranker, and 0.1.0 did not name the weights."""
    if "retriever" in saved:
        return dict(saved)
    ranker = {"retriever": digest({"type": "ranker"}), "products": str(len(index["vectors"]))}
    return {"weights": weights_digest, **saved, **ranker}


def with_headlines(results: Results) -> Results:
    """Format 1 did not say which scores lead a report."""
    if "headlines" not in results.model_fields_set:
        results.headlines = [name for name in ("bleu4", "cider", "exact_match", "recall@1") if name in results.test]
    return results


def moments_of_format_1(parts: Mapping[str, Moments], model: nn.Module, optimizer: Optimizer) -> dict[str, Moments]:
    """A checkpoint's optimiser state, by the parameters' names.

    Format 1 numbered them, Muon's matrices first, and took any matrix with as many rows as an embedding for a table.
    A matrix that now has the other optimiser starts its moments afresh.
    """
    names = {parameter: name for name, parameter in model.named_parameters() if parameter.requires_grad}
    then: set[nn.Parameter] = set()
    if now := {each for group in optimizer.param_groups if group["is_hidden"] for each in group["params"]}:
        sizes = {module.num_embeddings for module in model.modules() if isinstance(module, nn.Embedding)}
        maps = [
            each for part in model.modules() if isinstance(part, nn.Linear | nn.RNNBase) for each in part.parameters()
        ]
        then = {each for each in maps if each.ndim == 2 and min(each.shape) > 1 and len(each) not in sizes}
    return {
        names[parameter]: parts[f"optimizer/{number}"]
        for number, parameter in enumerate(sorted(names, key=lambda each: each not in then))
        if f"optimizer/{number}" in parts and (parameter in then) == (parameter in now)
    }

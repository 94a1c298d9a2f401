"""Opens the runs of earlier releases. They are migrated in memory, so opening a run never changes its folder."""

from collections.abc import Mapping

from torch import Tensor, nn
from torch.optim import Optimizer

Moments = dict[str, Tensor]


def moments_of_format_1(parts: Mapping[str, Moments], model: nn.Module, optimizer: Optimizer) -> dict[str, Moments]:
    """A checkpoint's optimiser state, by the parameters' names.

    Format 1 numbered them, Muon's matrices first, and took any matrix with as many rows as an embedding for a table.
    A matrix that now has the other optimiser starts its moments afresh.
    """
    names = {parameter: name for name, parameter in model.named_parameters() if parameter.requires_grad}
    then: set[nn.Parameter] = set()
    now: set[nn.Parameter] = set()
    if len(optimizer.param_groups) > 1:
        sizes = {module.num_embeddings for module in model.modules() if isinstance(module, nn.Embedding)}
        maps = [
            each for part in model.modules() if isinstance(part, nn.Linear | nn.RNNBase) for each in part.parameters()
        ]
        then = {each for each in maps if each.ndim == 2 and min(each.shape) > 1 and len(each) not in sizes}
        now = set(optimizer.param_groups[0]["params"])
    return {
        names[parameter]: parts[f"optimizer/{number}"]
        for number, parameter in enumerate(sorted(names, key=lambda each: each not in then))
        if f"optimizer/{number}" in parts and (parameter in then) == (parameter in now)
    }

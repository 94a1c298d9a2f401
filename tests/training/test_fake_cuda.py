"""A training step of every shipped recipe on fake CUDA tensors, which have devices and shapes but no values.

A tensor that was left on the CPU fails here as it would on a GPU. Without a driver, torch can run the forward pass and
the optimiser like this, but not autograd or cuDNN. The backward pass is therefore run on the meta device.
"""

import copy
from itertools import islice

import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

import mmdialog
from mmdialog.core.processes import ProcessGroup
from mmdialog.training.losses import LossMeter
from mmdialog.training.optimizers import make_optimizer
from mmdialog_plugins.mfb import MFB
from mmdialog_plugins.pretrained_encoders.text import TextTower
from tests.tiny import tiny_overrides

pytestmark = [
    pytest.mark.skipif(not torch.backends.cuda.is_built(), reason="this torch cannot index fake CUDA tensors"),
    pytest.mark.filterwarnings("ignore:Accessing the data pointer"),
]


@pytest.fixture(autouse=True)
def stand_ins(monkeypatch):
    """torch has no fake kernel for a GRU on CUDA, and no autocast on the meta device."""

    def gru(self, inputs, state=None):
        outputs = inputs @ self.weight_ih_l0[: self.hidden_size].T + (0 if state is None else state[0, :, None])
        return outputs, outputs[None, :, -1]

    autocast = torch.autocast.__init__
    monkeypatch.setattr(torch.nn.GRU, "forward", gru)
    # transformers looks at a mask's values, and these tensors have none.
    monkeypatch.setattr(TextTower, "forward", lambda self, ids, mask: self.network.get_input_embeddings()(ids))
    monkeypatch.setattr(
        torch.autocast, "__init__", lambda self, kind, *a, **k: autocast(self, kind.replace("meta", "cpu"), *a, **k)
    )


def step_on_fake_cuda(model, examples, options, monkeypatch):
    mode, send = FakeTensorMode(allow_non_fake_inputs=True), model.on_device

    def on_device(collated):
        with mode:
            return send(collated)

    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda tensor: tensor)
    monkeypatch.setattr(torch.backends.cudnn, "enabled", False)
    monkeypatch.setattr(model, "on_device", on_device)
    with mode:
        # `model.to` cannot put fake tensors in the place of real ones. Like it, this moves only what is registered.
        fakes = {each: each.detach().to("cuda") for each in (*model.parameters(), *model.buffers())}
        fakes |= {each: torch.nn.Parameter(fakes[each], each.requires_grad) for each in model.parameters()}
        for module in model.modules():
            for name, each in (*module.named_parameters(recurse=False), *module.named_buffers(recurse=False)):
                setattr(module, name, fakes[each])
    batch = model.collate(examples)
    with mode, torch.no_grad():
        losses = model(batch)
        LossMeter(ProcessGroup()).add(losses, len(examples))
        optimizer = make_optimizer(model, options, torch.float32)
        for parameter in model.parameters():
            parameter.grad = torch.ones_like(parameter)
        optimizer.step()
    return losses


@pytest.mark.parametrize("name", sorted(mmdialog.load_registry().recipes.keys() - {"assistant"}))
def test_a_step_keeps_every_tensor_on_the_gpu(name, tiny_shop, tiny_lm, registry, monkeypatch):
    recipe = mmdialog.load_recipe(name, tiny_overrides(name, tiny_shop, tiny_lm, registry), registry)
    for phase in recipe.train.phases:
        recipe = mmdialog.load_recipe(recipe, phase.overrides, registry)
    model, store = mmdialog.build(recipe)
    examples = list(islice(store.examples("train"), 12))
    # Outside a trace, transformers looks at a mask's values to see whether it can do without it.
    monkeypatch.setattr("transformers.masking_utils.is_tracing", lambda *_: True)
    on_meta = copy.deepcopy(model).to("meta")
    sum(loss.total for loss in on_meta(on_meta.collate(examples)).values()).backward()
    losses = step_on_fake_cuda(model, examples, recipe.train, monkeypatch)
    assert {loss.total.device.type for loss in losses.values()} == {"cuda"}


def test_a_tensor_on_the_cpu_is_noticed(tiny_shop, registry, monkeypatch):
    recipe = mmdialog.load_recipe("umd", tiny_shop, registry)
    model, store = mmdialog.build(recipe)
    forward = MFB.forward
    monkeypatch.setattr(MFB, "forward", lambda self, x, query: forward(self, [x[0] + torch.ones(1), x[1]], query))
    with pytest.raises(RuntimeError, match=r"devices,? cuda:0(,| and) cpu"):
        step_on_fake_cuda(model, list(store.examples("train"))[:12], recipe.train, monkeypatch)

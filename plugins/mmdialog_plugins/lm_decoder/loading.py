"""Gets a model from the hub, from a folder, or from a run's assets."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import torch
from torch import nn

from mmdialog import Setup, UserError
from mmdialog.nn import PretrainedFiles, config_of, files_of, without_weights
from mmdialog_plugins.lm_decoder.network import Network
from mmdialog_plugins.lm_decoder.trees.forward import is_exact_on_trees

Saved = dict[str, Any]
"""All that a run keeps of a model besides its weights."""
Fetch = Callable[[PretrainedFiles], tuple[str, Any]]
"""Returns the class of transformers that loads the model, and its tokenizer or processor."""

_CAUSAL = "AutoModelForCausalLM"


def load_network(name: str, setup: Setup, fetch: Fetch, keeps_processor: bool) -> tuple[Network, Saved]:
    if not find_spec("peft"):
        raise UserError(f'{setup.place}: this needs peft. In the project\'s folder, run: pip install ".[lm]"')
    files = PretrainedFiles(name, None, f"{setup.place}.model")
    network, fetched = _fetched(files, fetch, keeps_processor) if setup.pretrained else (None, {})
    # Runs of format 1 hold only causal models that are exact on trees, and do not say so.
    saved: Saved = {"kind": _CAUSAL, "is_exact_on_trees": True} | setup.asset(setup.place, lambda corpus: fetched)
    return network or _for_saved_weights(saved), saved


def language_model(files: PretrainedFiles) -> tuple[str, Any]:
    is_seq2seq = files.load("AutoConfig").is_encoder_decoder
    return "AutoModelForSeq2SeqLM" if is_seq2seq else _CAUSAL, files.load("AutoTokenizer")


def _for_saved_weights(saved: Saved) -> Network:
    model = without_weights(saved["config"], saved["kind"])
    # Flan-T5's config ties the output layer to the embedding, and only its weights show that the two differ.
    if saved.get("has_own_output_layer"):
        output = model.get_output_embeddings()
        output.weight = nn.Parameter(torch.empty_like(output.weight))
    return Network(model)


def _fetched(files: PretrainedFiles, fetch: Fetch, keeps_processor: bool) -> tuple[Network, Saved]:
    kind, processor = fetch(files)
    model, report = files.network(kind, output_loading_info=True)
    if missing := sorted(report["missing_keys"]):
        raise files.refusal(f"lacks weights, such as {missing[0]}")
    tokenizer: Any = getattr(processor, "tokenizer", processor)
    backend = getattr(tokenizer, "backend_tokenizer", None)
    # Where the tokenizer's files are missing, transformers makes one that has special tokens only.
    if backend is None or tokenizer.eos_token_id is None or not tokenizer.encode("a", add_special_tokens=False):
        raise files.refusal("needs a tokenizer.json with an end token")
    if keeps_processor and not processor.chat_template:
        raise files.refusal("has no chat template")
    network = Network(model)
    starts = [tokenizer.bos_token_id, tokenizer.eos_token_id]
    if network.has_encoder:
        starts.insert(0, model.generation_config.decoder_start_token_id)
    return network, {
        "kind": kind,
        "config": config_of(model),
        "has_own_output_layer": model.get_output_embeddings().weight is not network.embedding.weight,
        "tokenizer": backend.to_str(),
        "start": next(each for each in starts if each is not None),
        "end": tokenizer.eos_token_id,
        "unknown": None if tokenizer.unk_token_id in starts else tokenizer.unk_token_id,
        "processor": files_of(processor) if keeps_processor else {},
        "is_exact_on_trees": is_exact_on_trees(network),
    }

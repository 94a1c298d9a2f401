"""Gets a model from the hub, from a folder, or from a run's assets."""

from importlib.util import find_spec
from typing import Any

from mmdialog import Setup, UserError
from mmdialog.nn import PretrainedFiles, config_of, without_weights

_KIND = "AutoModelForCausalLM"


def load_model(name: str, setup: Setup) -> tuple[Any, dict[str, Any]]:
    """The transformers model, and the asset that holds its configuration and tokenizer."""
    if not find_spec("peft"):
        raise UserError(f'{setup.place}: this needs peft. In the project\'s folder, run: pip install ".[lm]"')
    model, description = _fetch(name, f"{setup.place}.model") if setup.pretrained else (None, {})
    saved = setup.asset(setup.place, lambda corpus: description)
    return model or without_weights(saved["config"], _KIND, attn_implementation="eager"), saved


def _fetch(name: str, place: str) -> tuple[Any, dict[str, Any]]:
    files = PretrainedFiles(name, None, place)
    model, report = files.network(_KIND, output_loading_info=True, attn_implementation="eager")
    if missing := sorted(report["missing_keys"]):
        raise UserError(f"{place}: '{name}' lacks weights, such as {missing[0]}. Choose a whole causal language model.")
    tokenizer = files.load("AutoTokenizer")
    backend = getattr(tokenizer, "backend_tokenizer", None)
    # Where the tokenizer's files are missing, transformers makes one that has special tokens only.
    if backend is None or tokenizer.eos_token_id is None or not tokenizer.encode("a", add_special_tokens=False):
        raise UserError(
            f"{place}: '{name}' needs a tokenizer.json with an end token. Add one, or choose another model."
        )
    return model, {
        "config": config_of(model),
        "tokenizer": backend.to_str(),
        "start": tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id,
        "end": tokenizer.eos_token_id,
    }

"""Gets a model from the hub, from a folder, or from a run's assets."""

import json
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch

from mmdialog import Setup, UserError
from mmdialog.nn import hub_is_reachable, quiet_transformers


def load_model(name: str, setup: Setup) -> tuple[Any, dict[str, Any]]:
    """The transformers model, and the asset that holds its configuration and tokenizer."""
    if not find_spec("peft"):
        raise UserError(f'{setup.place}: this needs peft. In the project\'s folder, run: pip install ".[lm]"')
    with quiet_transformers():
        model, description = _fetch(name, f"{setup.place}.model") if setup.pretrained else (None, {})
        saved = setup.asset(setup.place, lambda corpus: description)
        return model or _without_weights(saved["config"]), saved


def _fetch(name: str, place: str) -> tuple[Any, dict[str, Any]]:
    from safetensors import SafetensorError
    from transformers import AutoModelForCausalLM, AutoTokenizer

    source = name if Path(name).is_dir() else _on_hub_or_cached(name, place)
    try:
        loaded: Any = AutoModelForCausalLM.from_pretrained(
            source,
            use_safetensors=True,
            dtype=torch.float32,
            attn_implementation="eager",
            output_loading_info=True,
            trust_remote_code=False,
            use_kernels=False,  # They are code from the hub, too.
        )
        tokenizer: Any = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    except (OSError, ValueError, ImportError, RuntimeError, SafetensorError) as error:
        raise UserError(
            f"{place}: '{name}' could not be loaded ({_gist(error)}).\n"
            "Check the name, and choose a causal language model with safetensors weights and no code of its own."
        ) from None
    model, report = loaded
    if missing := sorted(report["missing_keys"]):
        raise UserError(f"{place}: '{name}' lacks weights, such as {missing[0]}. Choose a whole causal language model.")
    backend = getattr(tokenizer, "backend_tokenizer", None)
    # Where the tokenizer's files are missing, transformers makes one that has special tokens only.
    if backend is None or tokenizer.eos_token_id is None or not tokenizer.encode("a", add_special_tokens=False):
        raise UserError(
            f"{place}: '{name}' needs a tokenizer.json with an end token. Add one, or choose another model."
        )
    return model, {
        "config": json.loads(model.config.to_json_string(use_diff=False)) | {"_name_or_path": ""},
        "tokenizer": backend.to_str(),
        "start": tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id,
        "end": tokenizer.eos_token_id,
    }


def _on_hub_or_cached(name: str, place: str) -> str:
    """The name if the hub answers, or else the cached folder."""
    from huggingface_hub import hf_hub_download

    if hub_is_reachable(name):
        return name
    with suppress(OSError, ValueError):
        return str(Path(hf_hub_download(name, "config.json", local_files_only=True)).parent)
    raise UserError(
        f"{place}: '{name}' is not a folder, is not cached, and could not be downloaded.\n"
        "Check the name and connect to huggingface.co once, or give a folder that holds the model."
    )


def _without_weights(config: dict[str, Any]) -> Any:
    from transformers import AutoConfig, AutoModelForCausalLM
    from transformers.initialization import no_init_weights

    with no_init_weights():
        model = AutoModelForCausalLM.from_config(  # type: ignore[no-untyped-call]
            AutoConfig.for_model(**config), dtype=torch.float32, attn_implementation="eager", trust_remote_code=False
        )
    model.tie_weights()
    return model


def _gist(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:160].rstrip(".") or type(error).__name__

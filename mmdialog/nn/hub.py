"""Gets pretrained models from the Hugging Face hub, without waiting for a network that is not there."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from huggingface_hub import constants
from pydantic import BeforeValidator, Field, TypeAdapter

from mmdialog.core.errors import UserError
from mmdialog.core.options import RecipePath

_PATIENCE_SECONDS, _LONGEST_WAIT_SECONDS = 10, 86_400
_MODEL_FILES = ["*.json", "*.jinja", "*.model", "vocab.txt", "merges.txt", "model*.safetensors"]

# Behind a mirror, the client's wait may be set to years, which it cannot count. Data sets and metrics use it too.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)


def _located(name: Any) -> Any:
    folder = TypeAdapter(RecipePath).validate_python(name) if name and isinstance(name, str | Path) else None
    return str(folder) if folder and folder.is_dir() else name


ModelName = Annotated[str, BeforeValidator(_located), Field(min_length=1)]
"""A name on the Hugging Face hub, or a folder relative to the recipe that states it."""


def hub_is_reachable(repository: str) -> bool:
    """Asks once, where the client would retry each of a model's files for half a minute. A refusal is an answer."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        get_hf_file_metadata(hf_hub_url(repository.partition("@")[0], "config.json"), timeout=_PATIENCE_SECONDS)
    except Exception as error:  # Their classes belong to whichever HTTP library the hub's client uses.
        return isinstance(error, HfHubHTTPError)
    return True


@contextmanager
def hub_offline(offline: bool = True) -> Iterator[None]:
    """Within this, timm and transformers find only what is cached."""
    before = constants.HF_HUB_OFFLINE
    constants.HF_HUB_OFFLINE = before or offline
    try:
        yield
    finally:
        constants.HF_HUB_OFFLINE = before


def hub_revision(repository: str) -> str | None:
    """The model's latest commit: on the hub, or failing that in the cache. None for a folder or an unknown name."""
    from huggingface_hub import hf_hub_download

    with suppress(OSError, ValueError):
        if not Path(repository).is_dir():
            is_offline = not hub_is_reachable(repository)
            return Path(hf_hub_download(repository, "config.json", local_files_only=is_offline)).parent.name
    return None


def model_folder(repository: str, revision: str | None) -> Path:
    """A pretrained model's files. They are downloaded only if the cache lacks them."""
    from huggingface_hub import snapshot_download

    if Path(repository).is_dir():
        return Path(repository)
    fetch = partial(snapshot_download, repository, revision=revision, allow_patterns=_MODEL_FILES)
    with suppress(OSError, ValueError):
        if (folder := Path(fetch(local_files_only=True))).joinpath("model.safetensors").exists():
            return folder
    with suppress(OSError, ValueError):
        if hub_is_reachable(repository):
            return Path(fetch())
    raise UserError(
        f"The model '{repository}' is not a folder, is not cached, and could not be downloaded.\n"
        "Check the name and the free disk space, and connect to huggingface.co once, or give a folder that holds it."
    )


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Without its warnings about configurations, and its bar for loading weights."""
    from transformers.utils import logging

    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()

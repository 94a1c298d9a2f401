"""Keeps the Hugging Face hub's client from waiting for a network that is not there, or from using one."""

from collections.abc import Iterator
from contextlib import contextmanager

_PATIENCE_SECONDS = 10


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
    from huggingface_hub import constants

    before = constants.HF_HUB_OFFLINE
    constants.HF_HUB_OFFLINE = before or offline
    try:
        yield
    finally:
        constants.HF_HUB_OFFLINE = before

"""Loads models of transformers: from their files, or without weights from what a run keeps of them."""

import json
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from mmdialog.core.errors import UserError
from mmdialog.core.files import read_json
from mmdialog.nn.hub import model_folder, quiet_transformers

_KEPT_FILE = re.compile(r"\w+\.(json|jinja|txt)")


class PretrainedFiles:
    """A model on the hub or in a folder. No code of its own is ever run."""

    def __init__(self, name: str, revision: str | None, place: str) -> None:
        """`place` is the recipe's key that errors name."""
        self.name, self._revision, self._place = name, revision, place

    @cached_property
    def folder(self) -> Path:
        try:
            return model_folder(self.name, self._revision)
        except UserError as error:
            raise UserError(f"{self._place}: {error}") from None

    def load(self, kind: str, **settings: Any) -> Any:
        """An instance of the named class of transformers."""
        import transformers
        from safetensors import SafetensorError

        folder = self.folder  # A download shows its progress.
        try:
            with quiet_transformers():
                return getattr(transformers, kind).from_pretrained(folder, trust_remote_code=False, **settings)
        except (OSError, ValueError, ImportError, RuntimeError, SafetensorError) as error:
            gist = str(error).strip().partition("\n")[0][:160].rstrip(".") or type(error).__name__
            raise self.refusal(f"could not be loaded ({gist})") from None

    def network(self, kind: str = "AutoModel", dtype: torch.dtype = torch.float32, **settings: Any) -> Any:
        # Kernels are code from the hub, too.
        return self.load(kind, dtype=dtype, use_safetensors=True, use_kernels=False, **settings)

    def settings(self, name: str) -> dict[str, Any]:
        """One of its JSON files, which is empty if it has none."""
        return dict(read_json(self.folder / name)) if (self.folder / name).exists() else {}

    def pools_first_token(self) -> bool:
        """Whether it is a sentence-transformers model that sums a text up by its first token, and not by the mean."""
        pooling = self.settings("1_Pooling/config.json")
        return bool(pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls")

    def refusal(self, fault: str) -> UserError:
        return UserError(
            f"{self._place}: '{self.name}' {fault}.\n"
            "Check the name, and choose a transformers model with safetensors weights and no code of its own."
        )


def config_of(network: Any) -> dict[str, Any]:
    """As JSON values for a run's assets, without the folder that it was loaded from."""
    config: dict[str, Any] = json.loads(
        network.config.to_json_string(use_diff=False), object_hook=lambda each: each | _no_path(each)
    )
    return config


def without_weights(config: dict[str, Any], kind: str = "AutoModel", **settings: Any) -> Any:
    """The network that `config_of` described, for a run's weights to fill."""
    import transformers
    from transformers.initialization import no_init_weights

    with quiet_transformers(), no_init_weights():
        network = getattr(transformers, kind).from_config(
            transformers.AutoConfig.for_model(**config), dtype=torch.float32, trust_remote_code=False, **settings
        )
    network.tie_weights()
    return network


def files_of(processor: Any) -> dict[str, str]:
    """A processor's or a tokenizer's files by name, for a run to keep."""
    with TemporaryDirectory() as folder:
        processor.save_pretrained(folder)
        files = sorted(Path(folder).iterdir())
        return {each.name: each.read_text("utf-8") for each in files if _KEPT_FILE.fullmatch(each.name)}


def from_files(files: Mapping[str, str], kind: str) -> Any:
    """What `files_of` kept, as an instance of the named class of transformers."""
    import transformers

    with TemporaryDirectory() as folder, quiet_transformers():
        # The names may come from a stranger's run.
        for name in filter(_KEPT_FILE.fullmatch, files):
            Path(folder, name).write_text(files[name], "utf-8")
        return getattr(transformers, kind).from_pretrained(folder, trust_remote_code=False)


def _no_path(config: dict[str, Any]) -> dict[str, str]:
    return {"_name_or_path": ""} if "_name_or_path" in config else {}

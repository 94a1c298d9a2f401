"""A pretrained network with what it takes to feed it. Encoders that name the same one share it."""

from abc import abstractmethod
from collections.abc import Hashable
from typing import Any, ClassVar, Self

from pydantic import PositiveFloat
from torch import Tensor, nn

from mmdialog import Encoder, Setup
from mmdialog.nn import ModelName, PretrainedFiles, config_of, hub_revision, without_weights

_REMEMBERED_BYTES = 2**31


class PretrainedOptions(Encoder.Options):
    model: ModelName
    revision: str | None = None
    """A commit on the hub. Default: the latest. The run keeps the weights, so it never downloads them again."""
    frozen: bool = False
    """A frozen model never learns, and runs once for each distinct input."""
    learning_rate: PositiveFloat | None = 3e-5
    """For this part's weights. The rate that suits new weights would wipe out what it knows."""


class Tower(nn.Module):
    within: ClassVar[str]
    """Its attribute in a model such as CLIP, which has one tower for texts and one for photos."""

    def __init__(self, options: PretrainedOptions, name: str, setup: Setup) -> None:
        super().__init__()
        # In the run that this one starts from, another encoder may have been the first to name the model.
        fetches = setup.pretrained or (setup.corpus is not None and setup.place not in setup.assets)
        whole, description = self._fetched(name, options.revision, setup.place) if fetches else (None, {})
        self.description: dict[str, Any] = setup.asset(setup.place, lambda corpus: description)
        self.network = self._part_of(whole or without_weights(self.description["config"]))
        if not self.description["keeps_pooler"] and hasattr(self.network, "pooler"):
            self.network.pooler = None
        self.network.requires_grad_(not options.frozen)
        self._weights = list(self.network.parameters())
        self._remembered: dict[Hashable, Tensor] = {}
        self._bytes = 0
        self.register_load_state_dict_post_hook(Tower._forget)  # type: ignore[no-untyped-call]

    @classmethod
    def of(cls, options: PretrainedOptions, name: str, setup: Setup) -> Self:
        key = repr((cls.__name__, name, options.revision, options.frozen))
        return setup.shared(key, lambda: cls(options, name, setup))

    @abstractmethod
    def describe(self, files: PretrainedFiles, whole: Any, has_pooler: bool) -> dict[str, Any]:
        """JSON values with `keeps_pooler`, and all else that feeding the network needs."""

    def is_frozen(self) -> bool:
        """For good, or during `frozen_epochs`. Once it is not, what it remembered no longer holds."""
        if learns := any(each.requires_grad for each in self._weights):
            self._forget()
        return not learns

    def recall(self, key: Hashable) -> Tensor | None:
        return self._remembered.get(key)

    def remember(self, key: Hashable, output: Tensor) -> Tensor:
        """Past the bound, the earliest stay. Every epoch asks for all of them, so evicting would keep none of use."""
        if self._bytes < _REMEMBERED_BYTES:
            self._remembered[key], self._bytes = output, self._bytes + output.nbytes
        return output

    def _forget(self, *_: object) -> None:
        self._remembered, self._bytes = {}, 0

    def _part_of(self, whole: Any) -> Any:
        if hasattr(whole, self.within):
            return getattr(whole, self.within)
        return whole.get_encoder() if whole.config.is_encoder_decoder else whole

    def _fetched(self, name: str, revision: str | None, place: str) -> tuple[Any, dict[str, Any]]:
        files = PretrainedFiles(name, revision or hub_revision(name), f"{place}.model")
        whole, report = files.network(output_loading_info=True)
        # A classifier's checkpoint has no pooler, and transformers would make up a random one.
        if missing := sorted(each for each in report["missing_keys"] if "pooler." not in each):
            raise files.refusal(f"lacks weights, such as {missing[0]}")
        return whole, {"config": config_of(whole), **self.describe(files, whole, not report["missing_keys"])}

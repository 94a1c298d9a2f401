"""Photo features from any timm model."""

from collections.abc import Sequence
from typing import Any, Self

import torch
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, PositiveInt, field_validator
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d

from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.layers import Preparable
from mmdialog.core.options import Options
from mmdialog.core.setup import Corpus, PhotoFunction, Setup
from mmdialog.data.photos import photo_pixels
from mmdialog.nn.hub import hub_is_reachable, hub_offline
from mmdialog.nn.precision import inference
from mmdialog.nn.tensors import weights_digest


class BackboneOptions(Options):
    backbone: str = "resnet18"
    """A timm model's name."""
    stage: NonNegativeInt = 1
    """Which of its feature maps to take. For a ResNet, 1 is `layer1`."""
    layer: str | None = None
    """A module of the whole model to take instead, such as VGG's FC6, `pre_logits.act1`."""
    size: int = Field(default=64, ge=8, le=1024)
    """Photos are scaled to fit a square of this many pixels."""
    cells: PositiveInt | None = None
    """Average the map down to this many cells a side."""
    pretrained: bool = True
    frozen: bool = False
    """A frozen backbone runs once per photo, and its features are cached."""

    @field_validator("backbone")
    @classmethod
    def _is_in_timm(cls, name: str) -> str:
        import timm

        architecture, _, weights = name.partition(".")
        known = timm.list_pretrained() if weights else timm.list_models()
        if name not in known:
            nearest = did_you_mean(name, timm.list_pretrained(f"{architecture}.*") or timm.list_models())
            hint = nearest if len(nearest) < 200 else "timm.list_models() names those that it has."
            raise ValueError(f"timm has no model '{name}'. {hint}")
        return name


class Backbone(Preparable):
    """`collate` turns photo files into a tensor, and `forward` turns that into feature maps of `shape`."""

    mean: Tensor
    std: Tensor

    def __init__(self, options: BackboneOptions, setup: Setup) -> None:
        super().__init__()
        self.options = options
        self.network = _create_network(options, setup)
        config = self.network.pretrained_cfg
        self.register_buffer("mean", torch.tensor(config["mean"]).view(-1, 1, 1) * 255)
        self.register_buffer("std", torch.tensor(config["std"]).view(-1, 1, 1) * 255)
        self.network.requires_grad_(not options.frozen).eval()
        with torch.no_grad():
            blank = torch.zeros(1, options.size, options.size, 3, dtype=torch.uint8)
            self.shape = self._features(blank).shape[1:]
        self.train()
        self._rows_of: PhotoFunction | None = None

    def train(self, mode: bool = True) -> Self:
        return super().train(mode and not self.options.frozen)

    def prepare(self, corpus: Corpus) -> None:
        settings: list[object] = [self.options.size]
        if self.options.frozen:
            options = self.options
            settings += [options.backbone, options.stage, options.layer, options.cells, weights_digest(self)]
        self._rows_of = corpus.cache_photos(settings, self._compute_rows)

    def collate(self, files: Sequence[str]) -> Tensor:
        return torch.from_numpy((self._rows_of or self._compute_rows)(files))

    def forward(self, collated: Tensor) -> Tensor:
        """(photos, channels, height, width)"""
        return collated if self.options.frozen else self._features(collated)

    def _compute_rows(self, files: Sequence[str]) -> NDArray[Any]:
        pixels = photo_pixels(files, self.options.size)
        if not self.options.frozen:
            return pixels
        with inference(self.mean.device):
            return self._features(torch.from_numpy(pixels).to(self.mean.device)).contiguous().cpu().numpy()

    def _features(self, pixels: Tensor) -> Tensor:
        photos = (pixels.permute(0, 3, 1, 2) - self.mean) / self.std
        maps: Tensor = (
            _output_of(self.options.layer, self.network, photos) if self.options.layer else self.network(photos)[0]
        )
        if getattr(self.network, "output_fmt", None) == "NHWC":
            maps = maps.permute(0, 3, 1, 2)
        return adaptive_avg_pool2d(maps, self.options.cells) if self.options.cells else maps


def _output_of(layer: str, network: nn.Module, photos: Tensor) -> Tensor:
    modules = dict(network.named_modules())
    if layer not in modules:
        raise UserError(f"The backbone has no layer '{layer}'. {did_you_mean(layer, modules)}")
    outputs: list[Tensor] = []
    with modules[layer].register_forward_hook(lambda module, inputs, output: outputs.append(output.clone())):
        network(photos)
    return outputs[0] if outputs[0].ndim == 4 else outputs[0].flatten(1)[..., None, None]


def create_timm_model(name: str, pretrained: bool, **settings: Any) -> Any:
    """`timm.create_model`, which with no network takes cached weights, or fails, at once."""
    import timm

    config = timm.get_pretrained_cfg(name)
    repository = config.hf_hub_id if pretrained and config else None
    with hub_offline(bool(repository and not hub_is_reachable(repository))):
        return timm.create_model(name, pretrained, **settings)


def _create_network(options: BackboneOptions, setup: Setup) -> Any:
    import timm

    config = timm.get_pretrained_cfg(options.backbone)
    settings: dict[str, Any] = {} if options.layer else {"features_only": True, "out_indices": (options.stage,)}
    if config and config.fixed_input_size:
        settings["img_size"] = options.size
    pretrained = options.pretrained and setup.pretrained
    try:
        return create_timm_model(options.backbone, pretrained, **settings)
    except (IndexError, AssertionError):
        raise UserError(f"{setup.place}.stage: '{options.backbone}' has no stage {options.stage}. Lower it.") from None
    except (OSError, RuntimeError) as error:
        way_out = f"Connect to huggingface.co once, or set {setup.place}.pretrained=false." if pretrained else ""
        raise UserError(
            f"The backbone '{options.backbone}' could not be loaded: {str(error)[:120]}\n{way_out}"
        ) from None

"""What frames show: a timm model's pooled features, just before its classifier."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import AfterValidator, Field, PositiveFloat, TypeAdapter, ValidationError
from torch import Tensor, nn

from mmdialog import Rows, UserError, describe, first_problem
from mmdialog.data import file_digest
from mmdialog.nn import BackboneOptions, create_timm_model, inference, load_tensors, save_tensors
from mmdialog_plugins.video.frames import FrameExtractor

if TYPE_CHECKING:
    from mmdialog_plugins.video.clips import Picture

_BATCH = 8
_WIDEST = 8  # A sliver scaled by its shorter side would fill the memory.

# Only timm's own names pass, so a stranger's settings cannot point it at a hub or a folder.
TimmName = Annotated[str, AfterValidator(lambda name: BackboneOptions(backbone=name).backbone)]


class Appearance(FrameExtractor):
    """A timm model's pooled features of the frame on screen."""

    class Options(FrameExtractor.Options):
        type: Literal["appearance"] = "appearance"
        model: TimmName
        weights: str
        """Where they came from: `pretrained`, or the digest of the user's own file."""
        size: int = Field(ge=8, le=1024)
        crop: Annotated[float, Field(ge=0.5, le=1.5)] | None
        """How much of the shorter side the central square takes. None squeezes the whole frame into it."""
        interpolation: Literal["bilinear", "bicubic"]
        mean: tuple[float, float, float]
        std: tuple[PositiveFloat, PositiveFloat, PositiveFloat]

    def __init__(self, options: Options, weights: Path, device: str) -> None:
        super().__init__(options, weights, device)
        self.network = load_network(options, weights, device)

    @classmethod
    def save_weights(cls, options: Options, file: Path) -> None:
        save_network(options, None, file)

    def watcher(self) -> "_Watcher":
        return _Watcher(self.options, self.network)


def appearance_settings(
    model: str, weights: Path | None, rate: float, size: int | None, whole_frame: bool
) -> Appearance.Options:
    """The user's choices, with the rest of the preprocessing from timm's config for that model."""
    import timm

    try:
        config: Any = timm.get_pretrained_cfg(TypeAdapter(TimmName).validate_python(model))
    except ValidationError as error:
        raise UserError(f"--model: {first_problem(error)[1]}") from None
    try:
        return Appearance.Options(
            rate=rate,
            model=f"{config.architecture}.{config.tag}" if config.has_weights and config.tag else model,
            weights=file_digest(weights, "sha256") if weights else "pretrained",
            size=size or config.input_size[-1],
            crop=None if whole_frame or config.crop_mode == "squash" else config.crop_pct,
            interpolation="bilinear" if config.interpolation == "bilinear" else "bicubic",
            mean=config.mean,
            std=config.std,
        )
    except ValidationError as error:
        raise UserError(f"'{model}' cannot be used with these options. {describe(error)}") from None


def save_network(settings: Appearance.Options, weights: Path | None, file: Path) -> None:
    """Write the user's weights to `file`, or else timm's pretrained ones. Only this may download."""
    try:
        network = load_network(settings, weights) if weights else _create(settings, pretrained=True)
    except (OSError, RuntimeError) as error:
        raise UserError(
            f"The weights of '{settings.model}' could not be loaded: {str(error)[:120]}\n"
            "Connect to huggingface.co once, or give its model.safetensors with --weights."
        ) from None
    try:
        _embed(network, settings, [np.zeros((settings.size, settings.size, 3), np.uint8)])
    except (RuntimeError, AssertionError):
        raise UserError(f"'{settings.model}' cannot take frames of {settings.size} pixels. Change --size.") from None
    save_tensors(file, network.state_dict())


def load_network(settings: Appearance.Options, file: Path, device: str = "cpu") -> nn.Module:
    network = _create(settings, pretrained=False)
    try:
        # A classifier's weights may be left over.
        fits = not network.load_state_dict(load_tensors(file)[0], strict=False).missing_keys
    except OSError as error:
        raise UserError(f"{file}: this is not a whole safetensors file ({error}). Copy it again.") from None
    except RuntimeError:
        fits = False
    if not fits:
        raise UserError(f"{file}: these weights do not fit the model '{settings.model}' at size {settings.size}.")
    return network.to(device)


def _create(settings: Appearance.Options, pretrained: bool) -> nn.Module:
    import timm

    config = timm.get_pretrained_cfg(settings.model)
    sized: dict[str, Any] = {"img_size": settings.size} if config and config.fixed_input_size else {}
    network: Any = create_timm_model(settings.model, pretrained, num_classes=0, **sized)
    return network.to(memory_format=torch.channels_last).eval()  # type: ignore[no-any-return]


def _embed(network: nn.Module, settings: Appearance.Options, frames: list[NDArray[np.uint8]]) -> Tensor:
    device = next(network.parameters()).device
    mean, std = torch.tensor([settings.mean, settings.std], device=device) * 255
    with inference(device):
        pixels = (torch.from_numpy(np.stack(frames)).to(device) - mean) / std
        features: Tensor = network(pixels.permute(0, 3, 1, 2))
        return features.flatten(1).cpu()


class _Watcher:
    """Collects one clip's rows: one for the frame on screen at each tick."""

    def __init__(self, settings: Appearance.Options, network: nn.Module) -> None:
        from mmdialog_plugins.video.clips import Scaler

        self.settings, self.network = settings, network
        self.scale = Scaler("rgb24", settings.interpolation)
        self.waiting: list[NDArray[np.uint8]] = []
        self.done: list[Tensor] = []
        self.repeats: list[int] = []

    def see(self, picture: "Picture") -> None:
        if ticks := picture.ticks(self.settings.rate):
            if len(self.waiting) == _BATCH:
                self._run_batch()
            self.waiting.append(self._square(picture))
            self.repeats.append(ticks)

    def rows(self) -> Rows:
        self._run_batch()
        return np.repeat(torch.cat(self.done).numpy(), self.repeats, axis=0)

    def _run_batch(self) -> None:
        self.done.append(_embed(self.network, self.settings, self.waiting))
        self.waiting = []

    def _square(self, picture: "Picture") -> NDArray[np.uint8]:
        size, crop = self.settings.size, self.settings.crop
        if crop is None:
            return self.scale(picture, size, size)
        shorter = max(size, int(size / crop))
        width, height = (int(shorter * np.clip(ratio, 1, _WIDEST)) for ratio in (picture.aspect, 1 / picture.aspect))
        top, left = (height - size) // 2, (width - size) // 2
        return self.scale(picture, width, height)[top : top + size, left : left + size]

"""Turns a photo or a clip into a vision-language model's tokens, once for each content."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch
from PIL import Image
from torch import Tensor, nn

from mmdialog import Extractor, Stills
from mmdialog.data import CacheEntry, content_digest, decode_photo
from mmdialog.nn import evaluating, load_tensors, save_tensors
from mmdialog_plugins.lm_decoder.network import Network
from mmdialog_plugins.lm_decoder.remembering import RecentlyUsed

_LONGEST_PHOTO_SIDE = 2048


class Seen(NamedTuple):
    text: str
    """What the processor writes for it: any words around its frames, and a placeholder for each vector."""
    vectors: Tensor


class _Embedded(Exception):
    """Carries the language model's input out of a forward pass that need go no further."""


class Vision:
    def __init__(self, network: Network, processor: Any, stills: Extractor, most_bytes: int) -> None:
        self.network, self.processor, self.stills = network, processor, stills
        self.takes_videos = hasattr(processor, "video_processor") and hasattr(processor, "video_token")
        config = network.model.config
        self.placeholders = {getattr(config, f"{kind}_token_id", None) for kind in ("image", "video")} - {None}
        self.kept: RecentlyUsed[Seen] = RecentlyUsed(most_bytes)
        self.cache: CacheEntry | None = None
        """Where a data set's files are kept on disk. Those that users bring never are."""

    def see(self, file: str, is_clip: bool, save: bool = False) -> Seen:
        name = f"{'clip' if is_clip else 'photo'}-{content_digest(file)}.safetensors"
        saved = self.cache.folder / name if self.cache else None
        if not (seen := self.kept.take(name)) and saved and saved.exists():
            tensors, metadata = load_tensors(saved)
            seen = Seen(metadata["text"], tensors["vectors"])
        inputs: Callable[[str], Any] = self._clip_inputs if is_clip else self._photo_file_inputs
        seen = seen or self.encode(inputs(file))
        if save and saved and not saved.exists():
            saved.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):  # Another process of this job has just saved the same.
                save_tensors(saved, {"vectors": seen.vectors}, {"text": seen.text})
        self.kept.put(name, seen, seen.vectors.nbytes)
        return seen

    def encode(self, inputs: Any) -> Seen:
        """Families differ in how they encode pixels, but all then hand vectors to their language model."""

        def stop(_: nn.Module, __: Any, arguments: dict[str, Any]) -> None:
            if arguments.get("stops_when_embedded"):
                raise _Embedded(arguments["inputs_embeds"][0])

        model, ids = self.network.model, inputs["input_ids"][0].tolist()
        hooked = self.network.reader.register_forward_pre_hook(stop, with_kwargs=True)
        try:
            with hooked, torch.no_grad(), evaluating(model.modules()):
                model(**inputs.to(model.device), stops_when_embedded=True)
        except _Embedded as embedded:
            places = [place for place, token in enumerate(ids) if token in self.placeholders]
            text = self.processor.tokenizer.decode(ids, clean_up_tokenization_spaces=False)
            return Seen(text, embedded.args[0][places].float().cpu())
        raise NotImplementedError("it has no language model of its own")

    def photo_inputs(self, photos: list[Image.Image], after: str = "") -> Any:
        text = self.processor.image_token * len(photos) + after
        return self._processed(text, images=[photos])

    def _photo_file_inputs(self, file: str) -> Any:
        return self.photo_inputs([decode_photo(file, _LONGEST_PHOTO_SIDE)])

    def _clip_inputs(self, file: str) -> Any:
        from transformers.video_utils import VideoMetadata

        stills = self.stills.extract(Path(file))
        assert isinstance(stills, Stills)
        if not self.takes_videos:
            return self.photo_inputs(list(map(Image.fromarray, stills.pixels)))
        # A processor wants frame numbers and a steady rate, so each millisecond counts as a frame.
        numbers = [int(1000 * time) for time in stills.times]
        clock = VideoMetadata(int(1000 * stills.seconds) + 1, fps=1000, duration=stills.seconds, frames_indices=numbers)
        frames = torch.from_numpy(stills.pixels).permute(0, 3, 1, 2)
        return self._processed(
            self.processor.video_token, videos=[frames], video_metadata=[clock], do_sample_frames=False
        )

    def _processed(self, text: str, **inputs: Any) -> Any:
        return self.processor(text=[text], add_special_tokens=False, return_tensors="pt", **inputs)

"""A vision-language model as the decoder."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any, Literal, get_args

import torch
from PIL import Image
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from mmdialog import Corpus, Example, Setup, Split, Turn, UserError
from mmdialog.data import CacheEntry, digest, make_room, progress
from mmdialog.nn import ModelName, PretrainedFiles, from_files, weights_digest
from mmdialog_plugins.lm_decoder.base import PretrainedDecoder
from mmdialog_plugins.lm_decoder.chat_prompts import ChatPrompts, Message
from mmdialog_plugins.lm_decoder.loading import load_network
from mmdialog_plugins.lm_decoder.remembering import Prefixes
from mmdialog_plugins.lm_decoder.tokeniser import Tokeniser
from mmdialog_plugins.lm_decoder.vision import Seen, Vision

_TILING_SWITCHES = "do_image_splitting", "crop_to_patches"


class VlmDecoder(PretrainedDecoder):
    """A pretrained vision-language model, which sees the dialog's clip and photos. Only its language part learns."""

    class Options(PretrainedDecoder.Options):
        type: Literal["vlm"] = "vlm"
        inputs: tuple[str, ...] = Field(default=(), max_length=0)
        """It reads no other part of the model."""
        model: ModelName = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
        """An image-text-to-text model of transformers: its name on the Hugging Face hub, or a folder."""
        frames: int = Field(default=8, ge=1, le=64)
        """The most frames that it sees of a clip. They are evenly spaced, and at most two a second."""
        max_photos: PositiveInt = 8
        """How many of a dialog's latest photos it sees."""
        photo_tiles: bool = False
        """Also show a photo in enlarged tiles, if the model does so. That helps with small print, but is slow."""
        max_tokens: int = Field(default=3072, ge=16)
        """The most tokens read before a reply, frames included. Beyond it, the oldest turns are left out."""
        max_reply_tokens: PositiveInt = 512
        """The most tokens of a reply that are learned or written."""

    reads_photos = reads_clips = True

    def __init__(self, options: Options, setup: Setup, widths: Mapping[str, int]) -> None:
        if not all(map(find_spec, ("peft", "av", "num2words"))):
            raise UserError(f'{setup.place}: this needs an extra. In the project\'s folder, run: pip install ".[vlm]"')
        network, saved = load_network(options.model, setup, _vision_language_model, keeps_processor=True)
        super().__init__(options, setup, widths, network, saved)
        extractor: Any = setup.registry.find("extractor", "stills")
        stills = extractor(extractor.Options(most=options.frames), None, "cpu")
        # A frame's keys and values take many times the memory of its vectors.
        for_frames = options.cache_mb * 10**6 // 4
        self.prefixes = Prefixes(options.cache_mb * 10**6 - for_frames)
        processor = from_files(saved["processor"], "AutoProcessor")
        for switch in () if options.photo_tiles else _TILING_SWITCHES:
            if hasattr(processor.image_processor, switch):
                setattr(processor.image_processor, switch, False)
        self.vision = Vision(network, processor, stills, for_frames)
        if setup.pretrained:
            self._require_plain_positions()
        self.prompts: VisualPrompts = VisualPrompts(self.tokeniser, options, self.vision)
        self._vision_weights().requires_grad_(False)
        self.finish_building()

    def prepare(self, corpus: Corpus) -> None:
        """Encodes a data set's clips and photos into the cache on disk, where every epoch and later run finds them."""
        dialogs = (dialog for split in get_args(Split) for dialog in corpus.dialogs(split))
        if files := dict.fromkeys(each for dialog in dialogs for each in _files(dialog.turns, dialog.clip)):
            settings = self._saved["processor"], self.options.frames, self.options.photo_tiles
            self.vision.cache = CacheEntry(digest([settings, weights_digest(self._vision_weights())]))
            with progress("Looking at clips and photos", len(files)) as advance:
                for file, is_clip in files:
                    self.vision.see(file, is_clip, save=True)
                    advance(1)
            make_room()
        super().prepare(corpus)

    def preload(self, example: Example) -> None:
        self.prompts.seen_in(self.latest_turns(example))

    def prompts_for(self, examples: Sequence[Example]) -> tuple[list[list[int]], Tensor | None]:
        """Each clip or photo has one range of soft tokens in the batch, so that its dialogs begin alike."""
        prompts, starts, parts = [], dict[int, int](), list[Tensor]()
        for example in examples:
            rows: list[int] = []
            fitted, tokens = self.prompts.fitted(example)
            for _, vectors in self.prompts.seen_in(fitted):
                if id(vectors) not in starts:
                    starts[id(vectors)] = sum(map(len, parts))
                    parts.append(vectors)
                rows += range(starts[id(vectors)], starts[id(vectors)] + len(vectors))
            prompts.append(self._numbered(tokens.ids, iter(rows)))
        return prompts, torch.cat(parts) if parts else None

    def _numbered(self, ids: Sequence[int], rows: Iterator[int]) -> list[int]:
        return [-1 - next(rows) if each in self.vision.placeholders else each for each in ids]

    def _vision_weights(self) -> nn.ParameterList:
        language = {*self.network.reader.parameters(), *self.network.model.get_output_embeddings().parameters()}
        return nn.ParameterList(each for each in self.network.model.parameters() if each not in language)

    @torch.no_grad()
    def _require_plain_positions(self) -> None:
        """Refuse a model for which a photo is more than vectors in a row, as the kept ones would then be wrong."""
        try:
            inputs = self.vision.photo_inputs([Image.radial_gradient("L").convert("RGB")], after=" a b")
            own = self.network.model(**inputs).logits[0, -1]
            soft = self.vision.encode(inputs).vectors
            tokens = torch.tensor([self._numbered(inputs["input_ids"][0].tolist(), iter(range(len(soft))))])
            is_exact = (self.network(tokens, soft)[-1] - own).abs().max() <= 1e-3 * own.std()
        except (NotImplementedError, AttributeError, TypeError, ValueError, KeyError):
            is_exact = False
        if not is_exact:
            raise UserError(
                f"{self.place}.model: '{self.network.model.config.model_type}' models do not read a photo as a plain "
                "row of tokens.\nChoose one that does, such as SmolVLM, Idefics3 or LLaVA."
            )


class VisualPrompts(ChatPrompts):
    """The clip opens the first message, and each photo opens its own."""

    def __init__(self, tokeniser: Tokeniser, options: VlmDecoder.Options, vision: Vision) -> None:
        self.vision, self.max_photos = vision, options.max_photos
        super().__init__(tokeniser, options.texts, options.max_tokens, vision.processor)

    def seen_in(self, example: Example) -> list[Seen]:
        """In the order of the prompt."""
        return [self.vision.see(*each) for each in _files(self._with_latest_photos(example).turns, example.clip)]

    def from_turn(self, example: Example, first: int) -> Example:
        """The photos of the turns that are left out stay, as the talk may still be about them."""
        photos = tuple(file for turn in example.turns[:first] for file in turn.images)
        return replace(example, turns=(*[Turn(speaker="user", images=photos)] * bool(photos), *example.turns[first:]))

    def _ids(self, example: Example) -> list[int]:
        seen, rendered = iter(self.seen_in(example)), self._rendered(self._messages(self._with_latest_photos(example)))
        slots = "|".join(map(re.escape, self._slots()))
        return self.tokeniser.encode_marked_up(re.sub(slots, lambda _: next(seen).text, rendered))

    def _with_latest_photos(self, example: Example) -> Example:
        """A photo that was missing from a data set has no name."""
        room, turns = self.max_photos, list[Turn]()
        for turn in reversed(example.turns):
            photos = tuple(filter(None, turn.images))[-room:] if room else ()
            turns.append(turn if photos == turn.images else turn.model_copy(update={"images": photos}))
            room -= len(photos)
        return replace(example, turns=tuple(reversed(turns)))

    def _message(self, role: str, text: str, photos: Sequence[str], clip: str) -> Message:
        kinds = ["video" if self.vision.takes_videos else "image"] * bool(clip) + ["image"] * len(photos)
        return {"role": role, "content": [*({"type": kind} for kind in kinds), {"type": "text", "text": text}]}

    def _slots(self) -> list[str]:
        return [self.processor.image_token, *([self.processor.video_token] if self.vision.takes_videos else [])]


def _files(turns: Sequence[Turn], clip: str) -> list[tuple[str, bool]]:
    """Each with whether it is a clip."""
    return [*[(clip, True)] * bool(clip), *((file, False) for turn in turns for file in turn.images if file)]


def _vision_language_model(files: PretrainedFiles) -> tuple[str, Any]:
    if not hasattr(processor := files.load("AutoProcessor"), "image_token"):
        raise files.refusal("is not a vision-language model")
    return "AutoModelForImageTextToText", processor

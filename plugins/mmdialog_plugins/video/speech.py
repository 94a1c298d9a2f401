"""What is said: a timed transcript from Whisper (Radford et al. 2023)."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field

from mmdialog import Extractor, UserError
from mmdialog.nn import (
    ModelName,
    PretrainedFiles,
    config_of,
    files_of,
    from_files,
    inference,
    load_tensors,
    quiet_transformers,
    save_tensors,
    without_weights,
)
from mmdialog_plugins.video.audio import SAMPLE_RATE
from mmdialog_plugins.video.frames import decoded

_KIND = "AutoModelForSpeechSeq2Seq"
_WINDOW_SECONDS = 30
_QUIETEST_PEAK = 32
"""Of 32,768, so 60 dB below full scale."""
_SOUND_DESCRIPTIONS = re.compile(r"\[.*?\]|\(.*?\)|\*.*?\*|[♪♫]")


class Speech(Extractor):
    """A line for each stretch of speech, such as `[0:12] Hand me the knife.` Without speech there is no text."""

    class Options(Extractor.Options):
        type: Literal["speech"] = "speech"
        rate: float = 2
        """Not used: a line starts wherever the model ends a phrase."""
        model: ModelName = "openai/whisper-base"
        """A Whisper model: its name on the Hugging Face hub, or a folder."""
        language: str | None = None
        """Such as `en`. Default: the one that the model hears."""
        no_speech: float = Field(default=0.5, gt=0, le=1)
        """Half a minute gives no words if the model finds it this likely that nobody speaks."""

    makes = "text"

    def __init__(self, options: Options, weights: Path, device: str) -> None:
        from transformers import GenerationConfig

        super().__init__(options, weights, device)
        tensors, metadata = load_tensors(weights)
        saved = json.loads(metadata["model"])
        self.processor = from_files(saved["processor"], "WhisperProcessor")
        self.model = without_weights(saved["config"], _KIND)
        self.model.load_state_dict(tensors, strict=False)
        self.model.generation_config = GenerationConfig.from_dict(saved["generation"])
        self.model.to(device).eval()

    @classmethod
    def save_weights(cls, options: Options, file: Path) -> None:
        files = PretrainedFiles(options.model, None, "The speech extractor's model")
        if files.settings("config.json").get("model_type") != "whisper":
            raise files.refusal("is not a Whisper model")
        model = files.network(_KIND)
        known = getattr(model.generation_config, "lang_to_id", None) or ()
        if options.language and f"<|{options.language}|>" not in known:
            raise UserError(
                f"'{options.model}' cannot be set to the language '{options.language}'. Use a code like en."
            )
        processor, generation = files_of(files.load("WhisperProcessor")), model.generation_config.to_diff_dict()
        saved = {"config": config_of(model), "generation": generation, "processor": processor}
        save_tensors(file, dict(model.named_parameters()), {"model": json.dumps(saved)})

    def extract(self, clip: Path) -> str | None:
        with decoded(clip) as opened:
            sound = opened.sound(SAMPLE_RATE)
        with inference(self.model.device), quiet_transformers():
            lines = [f"[{int(at) // 60}:{int(at) % 60:02}] {words}" for at, words in self._transcribed(sound)]
        return "\n".join(lines) or None

    def _transcribed(self, sound: NDArray[np.int16]) -> Iterator[tuple[float, str]]:
        start, seconds = 0.0, len(sound) / SAMPLE_RATE
        while start < seconds:
            phrases = self._phrases(sound[int(start * SAMPLE_RATE) :][: _WINDOW_SECONDS * SAMPLE_RATE])
            advance: float = _WINDOW_SECONDS
            # The window's end may cut its last phrase, so the next window begins with that phrase.
            if phrases and start + _WINDOW_SECONDS < seconds and phrases[-1][0] >= _WINDOW_SECONDS / 3:
                advance = phrases.pop()[0]
            for at, text in phrases:
                words = " ".join(_SOUND_DESCRIPTIONS.sub(" ", text).split())
                if start + at < seconds and any(map(str.isalnum, words)):
                    yield start + at, words
            start += advance

    def _phrases(self, window: NDArray[np.int16]) -> list[tuple[float, str]]:
        """Each with its start. Left to itself, Whisper writes words such as "Thank you" where nobody speaks."""
        if np.abs(window, dtype=np.int32).max(initial=0) < _QUIETEST_PEAK:
            return []
        settings, device = self.model.generation_config, self.model.device
        features = self.processor(window / np.float32(2**15), sampling_rate=SAMPLE_RATE, return_tensors="pt")
        heard: dict[str, Any] = {"encoder_outputs": self.model.get_encoder()(features.input_features.to(device))}
        first = self.model(decoder_input_ids=torch.tensor([[settings.decoder_start_token_id]], device=device), **heard)
        # The token for "no speech" stands just before the one for "no timestamps".
        if first.logits[0, 0].softmax(dim=0)[settings.no_timestamps_token_id - 1] > self.options.no_speech:
            return []
        if self.options.language:
            heard["language"] = self.options.language
        [tokens] = self.model.generate(**heard, return_timestamps=True, force_unique_generate_call=True).tolist()
        phrases: list[tuple[float, list[int]]] = [(0.0, [])]
        for token in tokens:
            if token > settings.no_timestamps_token_id:
                phrases.append(((token - settings.no_timestamps_token_id - 1) / 50, []))
            elif token < settings.eos_token_id:
                phrases[-1][1].append(token)
        return [(at, self.processor.tokenizer.decode(ids)) for at, ids in phrases if ids]

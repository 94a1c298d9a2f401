"""What is said: a timed transcript from Whisper (Radford et al. 2023)."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from mmdialog import Extractor, UserError
from mmdialog.nn import (
    ModelName,
    PretrainedFiles,
    config_of,
    cross_entropy,
    files_of,
    from_files,
    inference,
    load_tensors,
    quiet_transformers,
    save_tensors,
    set_weights,
    weights_of,
    without_weights,
)
from mmdialog_plugins.video.audio import SAMPLE_RATE
from mmdialog_plugins.video.frames import decoded

_KIND = "AutoModelForSpeechSeq2Seq"
_WINDOW_SECONDS, _OVERLAP_SECONDS, _TIMESTAMPS_A_SECOND = 30, 5, 50
_QUIETEST_PEAK = 32
"""Of 32,768, so 60 dB below full scale."""
_SURELY_NO_SPEECH, _PERHAPS_NO_SPEECH = 0.5, 0.1
"""The model's own probability that nobody speaks in a window."""
_UNSURE_LOG_PROB, _LOOPING_COMPRESSION = -1.0, 2.4
"""The paper's two signs of a failed transcript (section 4.5)."""
_SOUND_DESCRIPTIONS = re.compile(r"\[[^]]*\]?|\([^)]*\)?|\*.*?\*|[♪♫]")


class _Phrase(NamedTuple):
    start: float
    end: float
    text: str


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

    makes = "text"

    def __init__(self, options: Options, weights: Path, device: str) -> None:
        from transformers import GenerationConfig

        super().__init__(options, weights, device)
        tensors, metadata = load_tensors(weights)
        saved = json.loads(metadata["model"])
        self.processor = from_files(saved["processor"], "WhisperProcessor")
        self.model = without_weights(saved["config"], _KIND)
        set_weights(self.model, tensors, weights)
        self.model.generation_config = GenerationConfig.from_dict(saved["generation"])
        self.model.generation_config.max_initial_timestamp_index = None  # Speech may start late in a window.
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
        save_tensors(file, weights_of(model), {"model": json.dumps(saved)})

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
            advance = _hand_over(phrases) if start + _WINDOW_SECONDS < seconds else seconds - start
            for phrase in phrases:
                words = " ".join(_SOUND_DESCRIPTIONS.sub(" ", phrase.text).split())
                if phrase.start < advance and any(map(str.isalnum, words)) and not _loops(words):
                    yield start + phrase.start, words
            start += max(advance, 1)

    def _phrases(self, window: NDArray[np.int16]) -> list[_Phrase]:
        """Left to itself, Whisper writes words such as "Thank you" where nobody speaks."""
        if np.abs(window, dtype=np.int32).max(initial=0) < _QUIETEST_PEAK:
            return []
        settings, device = self.model.generation_config, self.model.device
        features = self.processor(window / np.float32(2**15), sampling_rate=SAMPLE_RATE, return_tensors="pt")
        heard: dict[str, Any] = {"encoder_outputs": self.model.get_encoder()(features.input_features.to(device))}
        first = self.model(decoder_input_ids=torch.tensor([[settings.decoder_start_token_id]], device=device), **heard)
        # The token for "no speech" stands just before the one for "no timestamps".
        if (no_speech := first.logits[0, 0].softmax(dim=0)[settings.no_timestamps_token_id - 1]) > _SURELY_NO_SPEECH:
            return []
        [tokens] = self.model.generate(
            **heard, language=self.options.language, return_timestamps=True, force_unique_generate_call=True
        )
        if no_speech > _PERHAPS_NO_SPEECH:
            logits = self.model(decoder_input_ids=tokens[None, :-1], **heard).logits[0]
            if -cross_entropy(logits, tokens[1:])[tokens[1:] < settings.eos_token_id].mean() < _UNSURE_LOG_PROB:
                return []
        spans: list[tuple[float, list[int]]] = [(0.0, [])]
        for token in tokens.tolist():
            if token > settings.no_timestamps_token_id:
                spans.append(((token - settings.no_timestamps_token_id - 1) / _TIMESTAMPS_A_SECOND, []))
            elif token < settings.eos_token_id:
                spans[-1][1].append(token)
        pairs = pairwise([*spans, (_WINDOW_SECONDS, [])])
        return [_Phrase(start, end, self.processor.tokenizer.decode(ids)) for (start, ids), (end, _) in pairs if ids]


def _hand_over(phrases: Sequence[_Phrase]) -> float:
    """Where in this window the next begins. The model drops or cuts a phrase that the window's end interrupts."""
    if not phrases:
        return _WINDOW_SECONDS - _OVERLAP_SECONDS
    start, end, _ = phrases[-1]
    return start if start > _OVERLAP_SECONDS and end > _WINDOW_SECONDS - 1 else max(end, start + 1)


def _loops(words: str) -> bool:
    return len(words.encode()) > _LOOPING_COMPRESSION * len(zlib.compress(words.encode()))

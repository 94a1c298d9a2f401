"""What is heard: statistics of a log-mel spectrogram. Nothing is learned, so nothing is downloaded."""

from pathlib import Path
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mmdialog import Extractor, Rows
from mmdialog_plugins.video.frames import decoded

SAMPLE_RATE = 16_000
_WINDOW = 512
_HOP = 160
_BANDS = 64
_LOWEST_HERTZ = 60
_SILENCE = 1e-8


class Audio(Extractor):
    """The mean and the standard deviation of 64 log-mel bands."""

    class Options(Extractor.Options):
        type: Literal["audio"] = "audio"

    def extract(self, clip: Path) -> Rows | None:
        with decoded(clip) as opened:
            sound = opened.sound(SAMPLE_RATE)
        return audio_rows(sound, self.options.rate) if len(sound) else None


def audio_rows(samples: NDArray[np.int16], rate: float) -> Rows:
    """For each row's span, the mean level of 64 mel bands and then their standard deviation.

    A level is 0 in silence and rises by 1 for every 40 dB, to about 2 for a tone at full scale.
    """
    windows = sliding_window_view(np.pad(samples, _WINDOW // 2), _WINDOW)[: len(samples) : _HOP]
    taper = np.hanning(_WINDOW)
    taper *= 2 / taper.sum() / 2**15
    filters, a_row = _mel_filters(), SAMPLE_RATE / _HOP / rate
    # Encoders pad the end with silence, which should not make a row of its own.
    count = max(1, round(len(windows) / a_row))
    rows = []
    for span in np.split(windows, (np.arange(1, count) * a_row).astype(int)):
        levels = np.log10(1 + np.abs(np.fft.rfft(span * taper)) ** 2 @ filters / _SILENCE) / 4
        rows.append(np.concatenate([levels.mean(axis=0), levels.std(axis=0)]))
    return np.array(rows, dtype=np.float32)


def _mel_filters() -> NDArray[np.float64]:
    """(frequencies, bands): triangles, evenly spaced on HTK's mel scale, which is log(700 + hertz)."""
    edges = np.geomspace(700 + _LOWEST_HERTZ, 700 + SAMPLE_RATE / 2, _BANDS + 2) - 700
    hertz = np.fft.rfftfreq(_WINDOW, 1 / SAMPLE_RATE)
    return np.stack([np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(_BANDS)], axis=1)

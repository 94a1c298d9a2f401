"""Extractors of appearance, motion, audio, speech and still frames from raw clips, and the `features` command."""

from typing import TYPE_CHECKING

from mmdialog import hookimpl

if TYPE_CHECKING:
    from mmdialog import Registry


@hookimpl
def mmdialog_register(registry: "Registry") -> None:
    # Not at the top, as `mmdialog --help` imports this package for its commands and must not wait for torch.
    from mmdialog_plugins.video.appearance import Appearance
    from mmdialog_plugins.video.audio import Audio
    from mmdialog_plugins.video.motion import Motion
    from mmdialog_plugins.video.speech import Speech
    from mmdialog_plugins.video.stills import StillFrames

    registry.add(Appearance, Audio, Motion, Speech, StillFrames)

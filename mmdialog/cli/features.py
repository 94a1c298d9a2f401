"""mmdialog features"""

from collections.abc import Sequence
from pathlib import Path

import click

from mmdialog.cli.stopping import stoppable


@click.command("features")
@click.argument("videos", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--model", default="resnet18.a1_in1k", show_default=True, help="The timm model for appearance.")
@click.option("--weights", type=click.Path(path_type=Path), help="A safetensors file for it. Default: timm's own.")
@click.option("--rate", type=click.FloatRange(0.1, 30), default=2, show_default=True, help="Rows for each second.")
@click.option("--size", type=click.IntRange(8, 1024), help="The side of the model's input. Default: its own.")
@click.option("--whole-frame", is_flag=True, help="Squeeze each frame into that square, instead of cropping it.")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu", show_default=True, help="For the model.")
@stoppable()
def command(
    videos: Path,
    out: Path,
    model: str,
    weights: Path | None,
    rate: float,
    size: int | None,
    whole_frame: bool,
    device: str,
) -> None:
    """Extract appearance, motion and audio features from raw clips.

    VIDEOS is a clip or a folder of them. Each gives OUT/<stream>/<its name>.npy. The same command again resumes.
    """
    from mmdialog.core.errors import UserError
    from mmdialog.video.extracting import require_video_extra

    require_video_extra()
    from mmdialog.model.devices import pick_device
    from mmdialog.video.appearance import appearance_settings
    from mmdialog.video.folder import FeatureFolder, find_videos

    pick_device(device, "--device")
    clips = find_videos(videos)
    folder = FeatureFolder(out, appearance_settings(model, weights, rate, size, whole_frame))
    tally = folder.fill(clips, weights, device)
    click.echo(f"Features in {out}: {tally.extracted:,} extracted, {tally.kept:,} already there.")
    if tally.silent:
        click.echo(f"Without audio: {_counted(tally.silent)}.")
    if tally.failed:
        raise UserError(f"Failed: {_counted(tally.failed)}. Mend or remove them, and repeat the command.")


def _counted(clips: Sequence[Path]) -> str:
    names = ", ".join(click.format_filename(clip.name) for clip in clips[:5])
    return f"{len(clips):,} ({names}{', ...' if len(clips) > 5 else ''})"

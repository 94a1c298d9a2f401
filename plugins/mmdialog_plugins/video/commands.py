"""mmdialog features"""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import click

from mmdialog import UserError, hookimpl
from mmdialog.cli import echo, plugin_option, registry_of_command, stoppable


@click.command("features")
@click.argument("videos", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--model", default="resnet18.a1_in1k", show_default=True, help="The timm model for appearance.")
@click.option("--weights", type=click.Path(path_type=Path), help="A safetensors file for it. Default: timm's own.")
@click.option("--rate", type=click.FloatRange(0.1, 30), default=2, show_default=True, help="Rows for each second.")
@click.option("--size", type=click.IntRange(8, 1024), help="The side of the model's input. Default: its own.")
@click.option("--whole-frame", is_flag=True, help="Squeeze each frame into that square, instead of cropping it.")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu", show_default=True, help="For the model.")
@click.option(
    "--add", "added", multiple=True, metavar="NAME", help="Also run this extractor, such as speech. Repeatable."
)
@plugin_option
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
    added: tuple[str, ...],
) -> None:
    """Extract appearance, motion and audio features from raw clips.

    VIDEOS is a clip or a folder of them. Each gives OUT/<stream>/<its name>.npy. The same command again resumes.
    """
    from mmdialog_plugins.video.frames import require_video_extra

    require_video_extra()
    from mmdialog import Extractor, pick_device
    from mmdialog.data import checked_record
    from mmdialog_plugins.video.appearance import appearance_settings
    from mmdialog_plugins.video.folder import FeatureFolder, find_videos

    pick_device(device, "--device")
    clips = find_videos(videos)
    registry = registry_of_command()
    streams: list[Extractor.Options] = [appearance_settings(model, weights, rate, size, whole_frame)]
    for name in ("motion", "audio", *added):
        if (extractor := cast(type[Extractor], registry.find("extractor", name))).makes == "stills":
            raise UserError(f"--add {name}: it makes pictures for a model to look at, and no file of features.")
        streams.append(checked_record({"rate": rate}, extractor.Options, f"--add {name}"))
    folder = FeatureFolder(out, streams, registry)
    tally = folder.fill(clips, weights, device)
    click.echo(f"Features in {out}: {tally.extracted:,} extracted, {tally.kept:,} already there.")
    if tally.silent:
        echo(f"Without audio: {_counted(tally.silent)}.")
    if tally.failed:
        raise UserError(f"Failed: {_counted(tally.failed)}. Mend or remove them, and repeat the command.")


def _counted(clips: Sequence[Path]) -> str:
    names = ", ".join(click.format_filename(clip.name) for clip in clips[:5])
    return f"{len(clips):,} ({names}{', ...' if len(clips) > 5 else ''})"


@hookimpl
def mmdialog_commands(cli: click.Group) -> None:
    cli.add_command(command)

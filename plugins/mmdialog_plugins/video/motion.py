"""How things move: optical flow, summed up over a grid. Nothing is learned, so nothing is downloaded."""

import math
from typing import TYPE_CHECKING, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import affine_grid, avg_pool2d, grid_sample, interpolate

from mmdialog import Rows
from mmdialog_plugins.video.frames import FrameExtractor

if TYPE_CHECKING:
    from mmdialog_plugins.video.clips import Picture

_SIDE = 64
_GRID = 4
_STEPS_A_SECOND = 10
_WINDOW = 5
_DAMPING = 2e-4  # Keeps the flow near zero where there is no texture to follow.
_BATCH = 64


class Motion(FrameExtractor):
    """Optical flow and the change in brightness, over a grid of 4 by 4 cells.

    For each cell they are the mean speed rightward, downward, leftward and upward, in frame sides a second, and the
    mean change in brightness a second. Each is given as log(1 + 10 x).
    """

    class Options(FrameExtractor.Options):
        type: Literal["motion"] = "motion"

    def watcher(self) -> "_Watcher":
        return _Watcher(self.options.rate)


class _Watcher:
    def __init__(self, rate: float) -> None:
        from mmdialog_plugins.video.clips import Scaler

        self.steps_a_row = math.ceil(_STEPS_A_SECOND / rate)
        self.step_rate = rate * self.steps_a_row
        self.scale = Scaler("gray", "area")
        self.frames: list[NDArray[np.uint8]] = []

    def see(self, picture: "Picture") -> None:
        if ticks := picture.ticks(self.step_rate):
            self.frames += [self.scale(picture, _SIDE, _SIDE).copy()] * ticks

    def rows(self) -> Rows:
        frames = torch.from_numpy(np.stack(self.frames * 2 if len(self.frames) == 1 else self.frames))[:, None]
        batches = zip(frames[:-1].split(_BATCH), frames[1:].split(_BATCH), strict=True)
        steps = torch.cat([_cells(before / 255, after / 255) for before, after in batches])
        # The last frame has no next one, so it goes on as it came.
        steps = torch.cat([steps, steps[-1:]])[: len(self.frames)]
        means = torch.stack([row.mean(dim=0) for row in steps.split(self.steps_a_row)])
        return torch.log1p(10 * self.step_rate * means).numpy()


def _cells(before: Tensor, after: Tensor) -> Tensor:
    flow = optical_flow(before, after) / _SIDE
    maps = torch.cat([flow.relu(), (-flow).relu(), (after - before).abs()], dim=1)
    return avg_pool2d(maps, _SIDE // _GRID).flatten(1)


def optical_flow(before: Tensor, after: Tensor) -> Tensor:
    """Lucas and Kanade's flow, coarse to fine: (pairs, 2, side, side) pixels right and down, from grey squares."""
    flow = before.new_zeros(len(before), 2, 1, 1)
    for shrink, passes in ((4, 3), (2, 2), (1, 1)):
        first, second = avg_pool2d(before, shrink), avg_pool2d(after, shrink)
        side = first.shape[-1]
        flow = 2 * interpolate(flow, size=side, mode="bilinear")
        points = affine_grid(torch.eye(2, 3)[None], [1, 1, side, side], align_corners=False)
        for _ in range(passes):
            moved = points + flow.permute(0, 2, 3, 1) * (2 / side)
            flow = flow + _remaining_flow(first, grid_sample(second, moved, padding_mode="border", align_corners=False))
    return flow


def _remaining_flow(first: Tensor, second: Tensor) -> Tensor:
    """Solves dx u + dy v + dt = 0 by least squares in the window around each pixel."""
    dy, dx = torch.gradient((first + second) / 2, dim=(2, 3))
    dt = second - first
    products = torch.cat([dx * dx, dy * dy, dx * dy, dx * dt, dy * dt], dim=1)
    xx, yy, xy, xt, yt = _window_means(products).unbind(dim=1)
    xx, yy = xx + _DAMPING, yy + _DAMPING
    step = torch.stack([xy * yt - yy * xt, xy * xt - xx * yt], dim=1) / (xx * yy - xy * xy)[:, None]
    # The linear model holds only for about a pixel.
    return step.clamp(-1, 1)


def _window_means(maps: Tensor) -> Tensor:
    # Two products with a band matrix are several times quicker than pooling with a stride of 1.
    places = torch.arange(maps.shape[-1])
    band = ((places[:, None] - places).abs() <= _WINDOW // 2) / _WINDOW
    return band @ maps @ band

"""Draws a garment. This file and a function's arguments are all that a picture depends on."""

from dataclasses import dataclass
from random import Random

from PIL import Image, ImageDraw

SIZE = 96
_SUPERSAMPLING = 3
_CANVAS = SIZE * _SUPERSAMPLING

COLOURS = {
    "red": (205, 40, 45),
    "orange": (240, 135, 35),
    "yellow": (238, 208, 55),
    "green": (50, 145, 75),
    "blue": (45, 95, 195),
    "purple": (125, 65, 165),
    "pink": (240, 145, 185),
    "black": (42, 42, 46),
}
PATTERNS = ("plain", "striped", "dotted", "checked")


@dataclass(frozen=True)
class _Shape:
    """Each path is a list of "x,y" points on a square of side 100."""

    outline: str
    seams: tuple[str, ...] = ()
    sole: str = ""


_SHAPES = {
    "t-shirt": _Shape(
        "38,14 43,21 50,23 57,21 62,14 76,19 93,38 81,48 72,39 73,88 27,88 28,39 19,48 7,38 24,19",
        ("35,15 41,25 50,28 59,25 65,15", "28,39 25,19", "72,39 75,19"),
    ),
    "sweater": _Shape(
        "41,8 59,8 60,16 76,21 84,36 95,80 83,83 72,43 72,88 28,88 28,43 17,83 5,80 16,36 24,21 40,16",
        ("40,16 50,20 60,16", "28,81 72,81", "7,73 19,76", "93,73 81,76"),
    ),
    "dress": _Shape(
        "36,5 42,5 45,16 50,19 55,16 58,5 64,5 66,25 61,42 81,90 66,94 50,95 34,94 19,90 39,42 34,25",
        ("39,42 61,42", "37,47 63,47"),
    ),
    "skirt": _Shape(
        "33,20 67,20 68,28 88,76 70,82 50,84 30,82 12,76 32,28",
        ("32,28 68,28", "41,28 32,82", "50,28 50,84", "59,28 68,82"),
    ),
    "trousers": _Shape(
        "31,5 69,5 72,30 75,95 57,95 50,36 43,95 25,95 28,30",
        ("30,12 70,12", "50,12 50,28", "39,12 36,20 29,22", "61,12 64,20 71,22"),
    ),
    "shorts": _Shape(
        "25,24 75,24 85,72 56,77 50,53 44,77 15,72",
        ("23,32 77,32", "50,32 50,48", "35,32 31,41 21,44", "65,32 69,41 79,44"),
    ),
    "sneaker": _Shape(
        "8,34 14,33 21,40 31,40 39,29 46,31 56,43 70,50 86,54 93,60 94,66 6,66 6,48",
        ("41,40 48,34", "47,46 53,40", "54,51 60,45", "77,52 74,66"),
        sole="5,65 95,65 95,71 91,75 8,75 5,72",
    ),
    "boot": _Shape(
        "24,8 56,8 54,50 62,62 80,68 87,74 88,82 22,82 21,68 26,54",
        ("24,16 55,16", "26,56 40,62 54,52"),
        sole="21,81 89,81 89,88 50,88 42,86 42,93 22,93",
    ),
    "handbag": _Shape(
        "19,38 81,38 90,82 86,88 14,88 10,82",
        ("33,44 33,26 37,16 44,11 56,11 63,16 67,26 67,44", "16,52 50,64 84,52", "50,59 50,70"),
    ),
    "cap": _Shape(
        "8,62 9,48 15,36 26,28 38,25 51,28 62,36 68,47 70,56 84,60 96,70 84,74 68,70 52,64",
        ("52,64 70,56", "38,25 30,40 28,62", "38,25 49,40 52,64", "35,24 41,24"),
    ),
}


def draw_garment(kind: str, colour: str, pattern: str, seed: int) -> Image.Image:
    """One product's photo. The seed sets its shade, size, place and proportions, and the scale of its pattern."""
    rng, shape = Random(seed), _SHAPES[kind]
    lightness = rng.uniform(-18, 18)
    shade = tuple(round(min(255, max(0, level + lightness + rng.uniform(-10, 10)))) for level in COLOURS[colour])
    ink = tuple(level * 2 // 5 for level in shade)
    size = rng.uniform(0.76, 0.96)
    width = size * rng.uniform(0.9, 1.04) * rng.choice([1, -1])
    centre_x, centre_y = (0.5 + rng.uniform(-0.5, 0.5) * (1.04 - size) for _ in range(2))

    def placed(path: str) -> list[tuple[float, float]]:
        points = ([int(number) / 100 - 0.5 for number in point.split(",")] for point in path.split())
        return [((centre_x + x * width) * _CANVAS, (centre_y + y * size) * _CANVAS) for x, y in points]

    outline = placed(shape.outline)
    mask = Image.new("1", (_CANVAS, _CANVAS))
    ImageDraw.Draw(mask).polygon(outline, fill=1)
    grey = rng.randint(236, 250)
    picture = Image.new("RGB", mask.size, tuple(grey + rng.randint(-3, 3) for _ in range(3)))
    picture.paste(_fabric(shade, pattern, rng), mask=mask)
    pen = ImageDraw.Draw(picture)
    for line in [[*outline, outline[0]], *map(placed, shape.seams)]:
        pen.line(line, fill=ink, width=_SUPERSAMPLING + 1, joint="curve")
    if shape.sole:
        pen.polygon(placed(shape.sole), fill=(215, 208, 195), outline=ink, width=_SUPERSAMPLING)
    return picture.reduce(_SUPERSAMPLING)


def _fabric(shade: tuple[int, ...], pattern: str, rng: Random) -> Image.Image:
    fabric = Image.new("RGB", (_CANVAS, _CANVAS), shade)
    pen, thread = ImageDraw.Draw(fabric), (250, 248, 242)
    step = rng.randint(8 * _SUPERSAMPLING, 11 * _SUPERSAMPLING)
    marks = range(-rng.randrange(step), _CANVAS + step, step)
    for row, at in enumerate(marks):
        if pattern == "striped":
            pen.line([(0, at), (_CANVAS, at)], fill=thread, width=step // 3)
        elif pattern == "checked":
            pen.line([(0, at), (_CANVAS, at)], fill=thread, width=step // 6)
            pen.line([(at, 0), (at, _CANVAS)], fill=thread, width=step // 6)
        elif pattern == "dotted":
            for x in marks:
                pen.circle((x + row % 2 * step / 2, at), step / 5, fill=thread)
    return fabric

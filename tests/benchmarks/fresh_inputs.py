"""Inputs from a new seed each time, so that nothing can have been tuned to them. Their content means nothing."""

import csv
import json
from random import Random

import numpy as np
from PIL import Image
from spellchecker import SpellChecker

from tests.video.clips import sliding_square, write_clip

rng = Random()
WORDS = [word for word, _ in SpellChecker().word_frequency.dictionary.most_common(20_000)[2000:] if word.isalpha()]
KINDS, BRANDS = rng.sample(WORDS, 60), rng.sample(WORDS, 300)
COLOURS = ["red", "green", "blue", "black", "white"]


def words(count):
    return " ".join(rng.choices(WORDS[:3000], k=count))


def products(count):
    for row in range(count):
        kind, colour = KINDS[row % len(KINDS)], rng.choice(COLOURS)
        title = f"{rng.choice(BRANDS)} {words(5)} {kind}"
        yield {"id": f"p{row}", "title": title, "category": kind, "colour": colour, "price": f"${row % 90 + 9}"}


def search_for(product):
    return f"I need a {product['colour']} {product['category']}"


def asking(text, **more):
    return {"turns": [{"speaker": "user", "text": text, **more}]}


def chats(count):
    """In OpenAI's format, with two replies each."""
    roles = ["user", "assistant"] * 2
    return [{"messages": [{"role": role, "content": words(10)} for role in roles]} for _ in range(count)]


def write_table(file, rows):
    with file.open("w", newline="", encoding="utf-8") as table:
        (writer := csv.DictWriter(table, rows[0])).writeheader()
        writer.writerows(rows)
    return file


def write_shopify_export(file, rows):
    """With three variants of each product."""
    variants = [
        {"Handle": row["id"], "Title": row["title"], "Vendor": "Acme", "Type": row["category"]}
        | {"Option1 Name": "Size", "Option1 Value": size, "Variant Price": row["price"][1:]}
        | {"Image Src": f"https://shop.example/{row['id']}.jpg"}
        for row in rows
        for size in "SML"
    ]
    return write_table(file, variants)


def write_lines(file, records):
    file.write_text("".join(json.dumps(each) + "\n" for each in records), encoding="utf-8")
    return file


def write_photo(file, side):
    file.parent.mkdir(exist_ok=True)
    blotches = np.random.default_rng().integers(256, size=(24, 24, 3), dtype=np.uint8)
    Image.fromarray(blotches).resize((side, side)).save(file)
    return file


def write_video(file, seconds):
    frames = sliding_square(seed=rng.randrange(2**30), count=10, width=640, height=360)
    write_clip(file, list(frames) * seconds, hertz=440, codec="libx264")
    return file

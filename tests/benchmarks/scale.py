"""Times preparing and training on a generated corpus of MMD's shape, to show how they grow with its size.

    python -m tests.benchmarks.scale FOLDER [--fraction 0.1]

Fraction 1 is 150,000 dialogs and a million products, one file each, with no photos. It needs about 9 GB of disk.
Memory is sampled as Linux reports it. Mapped files are shown apart, as the system takes their pages back at need.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import chain, count, product
from pathlib import Path

import click
import numpy as np
import psutil

DIALOGS, PRODUCTS, TURNS, WORDS, STEPS = 150_000, 1_000_000, 40, 30_000, 30
SPLITS = {"train": 0.7, "valid": 0.15, "test": 0.15}
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
VOCABULARY = ["".join(parts) for length in (1, 2, 3) for parts in product(SYLLABLES, repeat=length)][:WORDS]
LEAVES = VOCABULARY[-80:]
ATTRIBUTES = ("color", "material", "style", "fit", "length", "care")
NO_DOWNLOADS = "model.utterance.encoders.item.pretrained=false"


class Draw:
    def __init__(self, products):
        self.rng, self.products = np.random.default_rng(0), products
        zipf = 1 / np.arange(1, WORDS + 1)
        words = np.array(VOCABULARY, dtype=object)
        self.words = chain.from_iterable(self.rng.choice(words, 2**16, p=zipf / zipf.sum()) for _ in count())

    def text(self, length):
        return " ".join([next(self.words) for _ in range(length)])

    def dialog(self):
        for number, length in enumerate(self.rng.integers(5, 22, TURNS).tolist()):
            said = {"nlg": self.text(length), "images": None, "false nlg": None}
            if number % 2 == 0:
                yield {"speaker": "user", "question-type": f"type_{length % 8}", "utterance": said}
                continue
            if self.rng.random() < 1 / 3:
                urls = list(map(url_of, self.rng.integers(self.products, size=5 + self.rng.integers(10, 21)).tolist()))
                said |= {"images": urls[:5], "false images": urls[5:]}
            yield {"speaker": "system", "type": "answer", "utterance": said}

    def product(self, number):
        leaf, url = LEAVES[number % len(LEAVES)], url_of(number)
        name = f"{self.text(6)} {leaf}"
        return {
            "name": name,
            "taxonomy": f"Clothing & Accessories/Women/{leaf}/{name}",
            "image_filename": url,
            "image_filename_all": {"front": [url], "back": [url + "?back"], "left": [], "right": [], "look": []},
            **{key: self.text(1) for key in ATTRIBUTES},
            "price": float(number % 5000),
            "currency": "INR",
            "url": f"http://shop.example/dp/{number}",
            # Most of a real record is fields that are not read.
            "details": [name] * 12,
            "similar_items": [url] * 6,
        }


def url_of(number):
    return f"http://images.shop.example/images/I/{number:011}.jpg"


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def generate(root, fraction):
    """The official layout, which has taxonomy files and no photos."""
    draw = Draw(round(PRODUCTS * fraction))
    for split, share in SPLITS.items():
        for number in range(round(DIALOGS * fraction * share)):
            write(root / f"dataset/v2/{split}/{split}_{number}.json", json.dumps(list(draw.dialog())))
    for number in range(draw.products):
        write(root / f"raw_catalog/site_{number % 4}/{number}.json", json.dumps(draw.product(number)))
    lines = [f"woman>apparel>group_{number % 5}>{leaf}\n" for number, leaf in enumerate(LEAVES)]
    write(root / "meta_data/taxonomy/taxonomy_women.txt", "".join(lines))


def train(*overrides):
    """A few steps at the quick recipe's widths, with no validation or test."""
    from mmdialog.core.plugin_loading import load_registry
    from mmdialog.experiments.job import prepare_training
    from mmdialog.runs.folder import RunFolder
    from mmdialog.training.loop import Trainer

    job = prepare_training("umd", ["data.type=mmd", f"train.max_steps={STEPS}", *overrides], load_registry(), False)
    with tempfile.TemporaryDirectory() as out:
        examples = job.store.examples("train")
        trainer = Trainer(
            job.new_model(), examples, lambda example: example, job.recipe.train, RunFolder(Path(out)), job.processes
        )
        trainer.train(validate=lambda model: {"loss": 0.0})


def measure(label, arguments, cache):
    start, anonymous, mapped = time.perf_counter(), 0, 0
    environment = os.environ | {"MMDIALOG_CACHE": str(cache)}
    with psutil.Popen([sys.executable, *arguments], env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                memory = process.memory_info()
                anonymous, mapped = max(anonymous, memory.rss - memory.shared), max(mapped, memory.shared)
            time.sleep(0.02)
    if process.returncode:
        raise click.ClickException(f"The {label} failed.")
    print(f"{label:<20}{time.perf_counter() - start:>9.1f}{anonymous / 1e6:>19,.0f}{mapped / 1e6:>16,.0f}", flush=True)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--fraction", type=click.FloatRange(0.0001), default=1.0, help="The size, as a share of MMD's.")
def main(folder, fraction):
    corpus, cache = folder / f"mmd-{fraction:g}", folder / f"cache-{fraction:g}"
    if not corpus.exists():
        partial = folder / f"{corpus.name}.partial"
        generate(partial, fraction)
        partial.rename(corpus)
    shutil.rmtree(cache, ignore_errors=True)
    overrides = [f"data.path={json.dumps(str(corpus), ensure_ascii=False)}", NO_DOWNLOADS]
    print(f"{round(DIALOGS * fraction):,} dialogs, {round(PRODUCTS * fraction):,} products")
    print(f"{'':<20}{'seconds':>9}{'peak anonymous MB':>19}{'peak mapped MB':>16}", flush=True)
    for label in ("cold check", "warm check"):
        measure(label, ["-m", "mmdialog", "check", "mmd/umd", *overrides], cache)
    measure(f"training, {STEPS} steps", ["-c", f"from {__spec__.name} import train; train(*{overrides})"], cache)


if __name__ == "__main__":
    main()

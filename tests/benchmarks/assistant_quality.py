"""The `assistant` recipe on people's data, beside untuned peers.

    python -m tests.benchmarks.assistant_quality DATA FOLDER {homedepot,pscon,luma} [--split test] [KEY=VALUE]...

The run is made by `catalog init` and `run`, and each answer comes from `reply`. Choose settings on `valid` only.
Luma has no splits: `valid` is the photos of half of its products, and `test` is the rest.
The peers need `pip install sentence-transformers`.
"""

import csv
import json
import subprocess
import sys
import time
import zlib
from pathlib import Path

import click
import numpy as np

import mmdialog

MINILM, SIGLIP = "sentence-transformers/all-MiniLM-L6-v2", "google/siglip-base-patch16-224"


def homedepot(data, split):
    """nDCG@10. The gain is the rating less one."""
    for line in (data / f"{split}.jsonl").open():
        asked = json.loads(line)
        gains = {key: rating - 1 for key, rating in asked["ratings"].items()}

        def score(found, gains=gains):
            return discounted([gains.get(each, 0) for each in found]) / discounted(sorted(gains.values())[::-1])

        yield asked["query"], [{"speaker": "user", "text": asked["query"]}], score


def discounted(gains):
    return sum(gain / np.log2(rank + 2) for rank, gain in enumerate(gains[:10]))


def pscon(data, split):
    """Recall@5 of what the human assistant showed."""
    for dialog in map(json.loads, (data / f"{split}.jsonl").open()):
        for at, turn in enumerate(turns := dialog["turns"]):
            if at and turns[at - 1]["speaker"] == "user" and (shown := set(turn.get("items", ()))):
                yield dialog["id"], turns[:at], lambda found, own=shown: len(own & {*found[:5]}) / min(5, len(own))


def luma(data, split):
    """Whether the photographed colourway comes first."""
    for file in sorted((data / "other-views").iterdir()):
        sku, product = file.name.partition("_")[0], file.name.partition("-")[0]
        if split in ("all", ["valid", "test"][zlib.crc32(product.encode()) % 2]):
            yield product, [{"speaker": "user", "images": [file]}], lambda found, sku=sku: found[:1] == [sku]


def text_peers(rows, dialogs):
    """They search for all of the user's turns."""
    import bm25s
    import snowballstemmer
    from sentence_transformers import SentenceTransformer
    from sklearn.feature_extraction.text import TfidfVectorizer

    titles = [row["title"] for row in rows]
    texts = [" ".join(each.get("text", "") for each in turns if each["speaker"] == "user") for turns in dialogs]
    settings = {"stemmer": snowballstemmer.stemmer("english"), "return_ids": False, "show_progress": False}
    (index := bm25s.BM25()).index(bm25s.tokenize(titles, **settings), show_progress=False)
    words = np.array([index.get_scores(each or ["?"]) for each in bm25s.tokenize(texts, **settings)])
    model, grams = SentenceTransformer(MINILM), TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4)).fit(titles)
    meaning = model.encode(texts) @ model.encode(titles).T
    letters = (grams.transform(texts) @ grams.transform(titles).T).toarray()
    mix = meaning + letters + 0.15 * words / words.max(axis=1, keepdims=True).clip(1e-9)
    return {"BM25": words, "MiniLM": meaning, "MiniLM, character n-grams and BM25": mix}


def photo_peers(files, dialogs):
    import torch
    from PIL import Image
    from transformers import AutoImageProcessor, AutoModel

    model, processor = AutoModel.from_pretrained(SIGLIP), AutoImageProcessor.from_pretrained(SIGLIP)

    @torch.inference_mode()
    def embed(photos):
        inputs = (processor(Image.open(each).convert("RGB"), return_tensors="pt") for each in photos)
        return torch.nn.functional.normalize(torch.cat([model.get_image_features(**x).pooler_output for x in inputs]))

    return {"SigLIP": (embed([turns[0]["images"][0] for turns in dialogs]) @ embed(files).T).numpy()}


def with_interval(scores, groups):
    """A 95% bootstrap interval, over queries, dialogs or products."""
    members = np.unique(groups, return_inverse=True)[1]
    sums, sizes = np.bincount(members, scores), np.bincount(members)
    draws = np.random.default_rng(0).integers(len(sums), size=(10_000, len(sums)))
    low, high = np.percentile(sums[draws].sum(axis=1) / sizes[draws].sum(axis=1), [2.5, 97.5])
    return f"{np.mean(scores):.3f} [{low:.3f}, {high:.3f}]"


@click.command()
@click.argument("data", type=click.Path(path_type=Path))
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("name", type=click.Choice(["homedepot", "pscon", "luma"]))
@click.argument("overrides", nargs=-1)
@click.option("--split", type=click.Choice(["valid", "test", "all"]), default="valid")
@click.option("--peers", is_flag=True)
def main(data, folder, name, overrides, split, peers):
    data, command, started = data / name, [sys.executable, "-m", "mmdialog"], time.perf_counter()
    folder.mkdir(parents=True, exist_ok=True)
    recipe = folder / f"{name}.yaml"
    recipe.write_bytes(subprocess.check_output([*command, "catalog", "init", data / "products.csv"]))
    subprocess.run([*command, "run", recipe, *overrides, "--out", folder / name], check=True, capture_output=True)
    print(f"ready in {time.perf_counter() - started:.0f} s")
    assistant = mmdialog.load(folder / name, ["decode.items=10"])
    groups, dialogs, scorers = zip(*globals()[name](data, split), strict=True)
    found = [[each.id for each in assistant.reply(turns).items] for turns in dialogs]
    ours = np.array([score(ids) for score, ids in zip(scorers, found, strict=True)], dtype=float)
    print(f"assistant: {with_interval(ours, groups)}; no products in {found.count([])} of {len(found)} replies")
    if peers:
        rows = list(csv.DictReader((data / "products.csv").open(encoding="utf-8")))
        ids = [row.get("id") or row["SKU"] for row in rows]
        tables = (
            photo_peers([data / row["Image"] for row in rows], dialogs) if name == "luma" else text_peers(rows, dialogs)
        )
        for peer, table in tables.items():
            theirs = []
            for scores, turns, score in zip(table, dialogs, scorers, strict=True):
                shown = {each for turn in turns for each in turn.get("items", ())}
                theirs.append(score([ids[row] for row in np.argsort(-scores)[:100] if ids[row] not in shown]))
            theirs = np.array(theirs, dtype=float)
            print(
                f"{peer}: {with_interval(theirs, groups)}; the assistant gains {with_interval(ours - theirs, groups)}"
            )


if __name__ == "__main__":
    main()

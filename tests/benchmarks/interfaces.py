"""Times each feature through the command line, Python and HTTP, on a small input and a large one.

python -m tests.benchmarks.interfaces FOLDER [shop] [photos] [dialogs] [clips]
"""

import shutil
from base64 import b64encode
from functools import partial
from pathlib import Path

import click
import pandas as pd

import mmdialog
from tests.benchmarks import fresh_inputs as fresh
from tests.benchmarks.fresh_inputs import asking, rng, search_for, write_lines, write_table
from tests.benchmarks.stopwatch import Stopwatch, serving


def shop(watch, folder, size):
    """`size` products, and a query for every 25 of them."""
    rows, run, recipe = list(fresh.products(size)), folder / "run", folder / "shop.yaml"
    table, wanted = write_table(folder / "products.csv", rows), rng.sample(rows, size // 25)
    queries = write_table(folder / "queries.csv", [{"query": search_for(each), "id": each["id"]} for each in wanted])
    requests = [asking(search_for(each)) for each in rng.choices(rows, k=50)]
    export = fresh.write_shopify_export(folder / "shopify.csv", rows)
    watch.command("`catalog init`, a Shopify export with three variants each", "catalog", "init", export)
    recipe.write_text(watch.command("`catalog init`, a plain table", "catalog", "init", table), encoding="utf-8")
    watch.command("`run`", "run", recipe, "--out", run)
    tested = folder / "tested"
    watch.command("`evaluate` on the queries", "evaluate", run, f"data.test={queries}", "--out", tested)
    watch.command("`trec`", "trec", tested, folder / "trec")
    asked = write_lines(folder / "asked.jsonl", (asking(search_for(each)) for each in wanted))
    watch.command("`predict` on the queries", "predict", run, asked)
    watch.command("`chat`, 20 messages", "chat", run, given="\n".join(map(search_for, rng.choices(rows, k=20))))
    for row in rng.sample(rows, size // 100):
        row["title"] += " new"
    watch.command("`catalog index`, with 1% changed", "catalog", "index", run, write_table(folder / "new.csv", rows))
    watch.command("`pack`", "pack", run, folder / "packed")
    assistant = watch.call("Python: `load`", mmdialog.load, run)
    watch.median("Python: a search", lambda each: assistant.reply(each["turns"]).items, requests)
    with serving(run) as post:
        watch.median("HTTP: a search", lambda each: post(each)["items"], requests)


def photos(watch, folder, size):
    """`size` products with a photo each. The shopper's photo grows with them, up to 4,000 pixels a side."""
    (shop := folder / "shop").mkdir()
    rows = [row | {"image": f"images/{row['id']}.jpg"} for row in fresh.products(size)]
    for row in rows:
        fresh.write_photo(shop / row["image"], 1000)
    write_table(shop / "products.csv", rows)
    for label, own in {"`run`": shop, "`run`, on a copy of the folder": shutil.copytree(shop, folder / "copy")}.items():
        (own / "shop.yaml").write_text(watch.untimed("catalog", "init", own / "products.csv"), encoding="utf-8")
        watch.command(label, "run", own / "shop.yaml", "--out", run := own / "run")
    watch.command("`cache`", "cache")
    sent = [fresh.write_photo(folder / f"sent{number}.jpg", max(200, 20 * size)) for number in range(5)]
    requests = [asking(search_for(each)) for each in rng.choices(rows, k=9)]
    watch.command("`chat`, a search by photo", "chat", run, given=str(sent[0]))
    assistant = mmdialog.load(run)
    watch.median("Python: a search by words", lambda each: assistant.reply(each["turns"]).items, requests)
    watch.median("Python: a search by photo", lambda file: assistant.reply(asking("", images=[file])["turns"]), sent)
    with serving(run) as post:
        watch.median("HTTP: a search by words", lambda each: post(each)["items"], requests)
        watch.median("HTTP: a search by photo", lambda file: post(asking("", images=[encoded(file)])), sent)


def dialogs(watch, folder, size):
    """`size` dialogs of four turns, in one file."""
    chats, ranker, writer = fresh.chats(size), folder / "ranker", folder / "writer"
    pd.DataFrame(chats).to_parquet(folder / "chats.parquet")
    turns = [{"dialog_id": number, **turn} for number, chat in enumerate(chats) for turn in chat["messages"]]
    files = {
        "Parquet": folder / "chats.parquet",
        "a table of turns": write_table(folder / "turns.csv", turns),
        "OpenAI's chat format": write_lines(folder / "chats.jsonl", chats),
    }
    hred = ["data.type=jsonl", "model.decoders.items=null", "model.words.min_count=1", "train.epochs=1"]
    for name, file in files.items():
        watch.command(f"`check`, {name}", "check", "hred", *hred, data := f"data.train={file}")
    mbr = ["model.reranker.type=mbr", "decode.temperature=1"]
    watch.command("`run hred`, an epoch and MBR over 32 samples", "run", "hred", *hred, data, *mbr, "--out", writer)
    sweep = {"recipe": "hred", "grid": {"train.learning_rate": [0.002, 0.005]}}
    tuned = watch.call(
        "Python: `study` of two learning rates", mmdialog.study, sweep, [*hred, data], out=folder / "sweep"
    )
    steps = [data, "train.max_steps=10", "test.negative_texts=4"]
    watch.command("`run reply-ranker`, ten steps and the test", "run", "reply-ranker", *steps, "--out", ranker)
    watch.command("`compare`", "compare", writer, tuned.systems[0].folders[0])
    answers = [folder / "answers.txt", folder / "references.txt"]
    for file in answers:
        file.write_text("\n".join(fresh.words(10) for _ in turns), encoding="utf-8")
    watch.command("`score`, an answer for each turn", "score", *answers)
    requests = [asking(fresh.words(10)) for _ in range(9)]
    for name, run in {"`reply-ranker`": ranker, "MBR": writer}.items():
        assistant = mmdialog.load(run)
        watch.median(f"Python: a reply by {name}", lambda each, own=assistant: own.reply(each["turns"]), requests)
        with serving(run) as post:
            watch.median(f"HTTP: a reply by {name}", post, requests)


def clips(watch, folder, size, overrides=()):
    """Clips of `size` seconds, at 640 x 360 pixels. Answers are cut at 20 tokens."""
    run, first = folder / "run", asking("What moves?")["turns"]
    again = [*first, {"speaker": "system", "text": "A square."}, {"speaker": "user", "text": "What colour is it?"}]
    by_command, in_python, over_http = (fresh.write_video(folder / f"{name}.mp4", size) for name in "abc")
    watch.command("`features --add speech`", "features", by_command, folder / "features", "--add", "speech")
    watch.command("`run vlm`", "run", "vlm", "decode.max_length=20", *overrides, "--out", run)
    watch.command("`chat`, a first question", "chat", run, given=f"{by_command} What moves?")
    assistant = mmdialog.load(run)
    watch.call("Python: a first question", assistant.reply, first, clip=in_python)
    watch.call("Python: a follow-up", assistant.reply, again, clip=in_python)
    with serving(run) as post:
        watch.call("HTTP: a first question", post, {"turns": first, "clip": encoded(over_http)})
        watch.call("HTTP: a follow-up", post, {"turns": again, "clip": encoded(over_http)})


def encoded(file):
    return b64encode(file.read_bytes()).decode()


@click.command()
@click.argument("folder", type=Path)
@click.argument("names", nargs=-1, type=click.Choice(["shop", "photos", "dialogs", "clips"]))
@click.option("--tiny", is_flag=True, help="Only show that it runs: one very small input for each feature.")
@click.option("--vlm", multiple=True, metavar="KEY=VALUE", help="An override for the recipe vlm.")
def main(folder, names, tiny, vlm):
    areas = {
        "shop": (shop, 100, 500, 50_000),
        "photos": (photos, 2, 20, 200),
        "dialogs": (dialogs, 60, 100, 5000),
        "clips": (partial(clips, overrides=vlm), 1, 3, 300),
    }
    for name in names or areas:
        (measure, smallest, *sizes), watch = areas[name], Stopwatch(in_process=tiny)
        for size in [smallest] if tiny else sizes:
            shutil.rmtree(own := folder.resolve() / f"{name}-{size}", ignore_errors=True)
            own.mkdir(parents=True)
            measure(watch, own, size)
        print(f"\n{name}\n{watch.table()}", flush=True)


if __name__ == "__main__":
    main()

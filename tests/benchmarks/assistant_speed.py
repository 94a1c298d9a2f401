"""The speed of the `assistant` recipe beside peers with the same model. It needs Home Depot's titles and queries.

    python -m tests.benchmarks.assistant_speed DATA FOLDER indexing
    python -m tests.benchmarks.assistant_speed DATA FOLDER search --products 10000 [--no-peer]

The peers need `pip install sentence-transformers lancedb`. Larger catalogs are generated: each title joins the
first half of one real title to the second half of another, and gets a price and a colour. Past 200,000 products
the titles repeat, which spares embedding them; each product still has a vector of its own to be searched.
"""

import csv
import json
import resource
import statistics
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from random import Random

import click

import mmdialog

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
COLOURS = ["red", "green", "blue", "black", "white"]
DISTINCT_TITLES = 200_000


def timed(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def latencies(name, answer, texts):
    for text in texts[:20]:
        answer(text)
    times = [1000 * timed(answer, text) for text in texts[20:]]
    print(f"{name}: median {statistics.median(times):.1f} ms, 95% {statistics.quantiles(times, n=20)[-1]:.1f} ms")


def run_over(table):
    command, recipe, run = [sys.executable, "-m", "mmdialog"], table.with_suffix(".yaml"), table.with_suffix("")
    if not (run / "metrics.json").exists():
        recipe.write_bytes(subprocess.check_output([*command, "catalog", "init", table]))
        seconds = timed(subprocess.check_call, [*command, "run", recipe, "--out", run])
        print(f"run: {seconds:.0f} s, {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6:.1f} GB")
    return run


def write_table(file, titles):
    rng = Random(0)
    with file.open("w", newline="", encoding="utf-8") as table:
        rows = ([n, title, COLOURS[n % len(COLOURS)], f"${rng.randrange(2, 500)}"] for n, title in enumerate(titles))
        csv.writer(table).writerows([["id", "title", "colour", "price"], *rows])
    return file


@click.group()
@click.argument("data", type=click.Path(path_type=Path))
@click.argument("folder", type=click.Path(path_type=Path))
@click.pass_context
def main(context, data, folder):
    folder.mkdir(parents=True, exist_ok=True)
    titles = [row["title"] for row in csv.DictReader((data / "homedepot/products.csv").open(encoding="utf-8"))]
    context.obj = folder, titles, [json.loads(line)["query"] for line in (data / "homedepot/valid.jsonl").open()]


@main.command()
@click.pass_obj
def indexing(inputs):
    """With the models loaded. Ours is the whole index: vectors, keywords and filters."""
    from sentence_transformers import SentenceTransformer

    folder, titles, _ = inputs
    run, model = run_over(write_table(folder / "titles.csv", titles)), SentenceTransformer(MINILM)
    texts = [f"{each.title}, {each.attributes['colour']}" for each in mmdialog.load(run).catalog.products()]
    for precision in ("auto", "int8", "fp32"):
        retriever = mmdialog.load(run, [f"assistant.retriever.of.meaning.precision={precision}"]).search.retriever
        retriever.parts["meaning"].embed(["warm up"])
        ours = timed(retriever.index) + timed(retriever.resources.words.build) + timed(retriever.resources.facets.build)
        theirs = timed(model.encode, texts)
        print(f"{precision}: {ours:.1f} s, sentence-transformers {theirs:.1f} s, {theirs / ours:.1f} times as fast")


@main.command()
@click.option("--products", default=10_000)
@click.option("--peer/--no-peer", default=True)
@click.pass_obj
def search(inputs, products, peer):
    """From a query's text to its five products. Ours also parses the query and writes the reply."""
    (folder, real, queries), rng, table = inputs, Random(0), inputs[0] / f"{products}.csv"
    if not table.exists():
        pairs = ([each.split() for each in rng.sample(real, 2)] for _ in range(min(products, DISTINCT_TITLES)))
        titles = [" ".join(one[: len(one) // 2] + other[len(other) // 2 :]) for one, other in pairs]
        write_table(table, islice(cycle(titles), products))
    assistant = mmdialog.load(run_over(table))

    def reply(text):
        return assistant.reply([{"speaker": "user", "text": text}])

    latencies("reply", reply, queries)
    latencies("reply with filters", reply, [f"{each} under $40, not black" for each in queries])
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
    if peer:
        import lancedb
        import pyarrow as pa
        from lancedb.index import FTS, IvfPq
        from sentence_transformers import SentenceTransformer

        model, vectors = SentenceTransformer(MINILM), assistant.search.index()["meaning/vectors"].float().numpy()
        columns = {
            "title": [each.title for each in assistant.catalog.products()],
            "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1]),
        }
        stored = lancedb.connect(folder / "lance").create_table(str(products), pa.table(columns), mode="overwrite")
        stored.create_index("title", config=FTS())

        def hybrid(text):
            return stored.search(query_type="hybrid").vector(model.encode(text)).text(text).limit(5).to_arrow()

        latencies("LanceDB", hybrid, queries)
        stored.create_index("vector", config=IvfPq())
        latencies("LanceDB with an approximate index", hybrid, queries)


if __name__ == "__main__":
    main()

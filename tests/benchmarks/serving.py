"""The delay of `serve` for one client and for 32, with and without a catalog swap.

    python -m tests.benchmarks.serving RUN [--table products.csv]

It serves a copy of the run. Each client sends its next search as soon as it has a reply: words from two titles.
A swap is `catalog index` with the run's own table, in another process, and is timed from that command's start until
a second after its end.
"""

import json
import shutil
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from urllib.parse import urlsplit

import click
import numpy as np

import mmdialog
from mmdialog.data.catalog import Catalog
from mmdialog.runs.folder import RunFolder
from tests.benchmarks.stopwatch import COMMAND, server_for


def delays_during(event, clients, url, next_search):
    """In milliseconds. The clients use `http.client`, which leaves the server the most of the processor."""

    def client(_):
        connection, delays = HTTPConnection(urlsplit(url).netloc, timeout=600), []
        while not (delays and over.is_set()):
            body = json.dumps({"turns": [{"speaker": "user", "text": next_search()}]}).encode()
            start = time.perf_counter()
            connection.request("POST", "/reply", body, {"Content-Type": "application/json"})
            answer = (response := connection.getresponse()).read()
            delays.append(1000 * (time.perf_counter() - start))
            assert response.status == 200, answer
        connection.close()
        return delays

    over = threading.Event()
    with ThreadPoolExecutor(clients) as pool:
        results = pool.map(client, range(clients))
        try:
            event()
        finally:
            over.set()
        return np.concatenate(list(results))


@click.command()
@click.argument("run", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--table", type=click.Path(exists=True), help="For the swap. Default: the one in the run's recipe.")
@click.option("--seconds", default=20.0, help="The length of a measurement with no swap.")
@click.option("--clients", "crowds", type=int, multiple=True, default=(1, 32))
def main(run, table, seconds, crowds):
    table = table or RunFolder(run).recipe(mmdialog.load_registry()).data.catalog.path
    catalog, rng = Catalog(RunFolder(run).catalog_folder), Random(0)
    titles = [catalog.at(rng.randrange(len(catalog))).title for _ in range(2000)]

    def next_search():
        first, second = (title.split() for title in rng.sample(titles, 2))
        return " ".join(["I need a", *first[-3:-2], *second[-2:]])

    def swap():
        subprocess.run([*COMMAND, "catalog", "index", copy, table], check=True, capture_output=True)
        time.sleep(min(1, seconds))

    with tempfile.TemporaryDirectory() as folder, server_for(copy := shutil.copytree(run, f"{folder}/run")) as url:
        for label, event in ("steady", partial(time.sleep, seconds)), ("during a swap", swap):
            for clients in crowds:
                start = time.perf_counter()
                delays = delays_during(event, clients, url, next_search)
                median, high, longest = np.percentile(delays, [50, 99, 100])
                print(
                    f"{clients:>2} at once, {label + ':':<15}median {median:,.1f} ms, 99% {high:,.1f} ms, "
                    f"longest {longest:,.0f} ms; {len(delays):,} replies, "
                    f"{len(delays) / (time.perf_counter() - start):.0f} a second",
                    flush=True,
                )


if __name__ == "__main__":
    main()

"""Times each feature through the command line, Python and HTTP: python -m tests.benchmarks.interfaces FOLDER

Every input is generated from a new seed, so nothing can have been tuned to it.
"""

import json
import re
import shutil
import statistics
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from random import Random

import click
import httpx

import mmdialog
from tests.video.clips import sliding_square, write_clip

COMMAND = [sys.executable, "-m", "mmdialog"]
rng = Random()
KINDS, COLOURS, BRANDS = (["".join(rng.choices("abdeiklmnorstu", k=6)) for _ in range(n)] for n in (60, 16, 3000))


def show(label, seconds):
    print(f"{label:<58}{seconds * 1000:>9,.1f} ms" if seconds < 1 else f"{label:<58}{seconds:>9.1f} s", flush=True)


def command(label, *words, given=None):
    start = time.perf_counter()
    done = subprocess.run([*COMMAND, *map(str, words)], input=given, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(f"{label}: {done.stderr}")
    show(label, time.perf_counter() - start)
    return done.stdout


def colour_and_kind(row):
    return COLOURS[row // len(KINDS) % len(COLOURS)], KINDS[row % len(KINDS)]


def request():
    """For something that even the smallest table has."""
    colour, kind = colour_and_kind(rng.randrange(200))
    return {"turns": [{"speaker": "user", "text": f"I need a {colour} {kind}"}]}


def write_table(file, products):
    with file.open("w", encoding="utf-8") as table:
        table.write("id,title,category,colour,price\n")
        for row in range(products):
            colour, kind = colour_and_kind(row)
            table.write(f"p{row},{rng.choice(BRANDS)} {colour} {kind} {row % 977},{kind},{colour},{row % 90 + 9}\n")
    return file


def write_lines(file, records):
    file.write_text("".join(json.dumps(each) + "\n" for each in records), encoding="utf-8")
    return file


def latency(label, reply, count=100):
    seconds = []
    for _ in range(count):
        start = time.perf_counter()
        assert reply(request()), "a search was meant to be timed"
        seconds.append(time.perf_counter() - start)
    show(f"{label}, median", statistics.median(seconds))
    show(f"{label}, 95th percentile", statistics.quantiles(seconds, n=20)[-1])


@contextmanager
def server_for(run):
    with subprocess.Popen([*COMMAND, "serve", run, "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
            threading.Thread(target=server.stderr.read, daemon=True).start()  # A full pipe would stop the server.
            yield url
        finally:
            server.terminate()


@contextmanager
def serving(run):
    with server_for(run) as url, httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        yield lambda dialog: client.post("/reply", json=dialog).raise_for_status().json()["items"]


def time_replies(run, products):
    start = time.perf_counter()
    assistant = mmdialog.load(run)
    show(f"Python: load, {products:,} products", time.perf_counter() - start)
    latency("Python: reply", lambda dialog: assistant.reply(dialog["turns"]).items)
    with serving(run) as post, ThreadPoolExecutor(16) as clients:
        latency("HTTP: reply", post)
        dialogs, start = [request() for _ in range(160)], time.perf_counter()
        together = list(clients.map(post, dialogs))
        show("HTTP: 160 replies to 16 clients", time.perf_counter() - start)
        assert together == list(map(post, dialogs))


@click.command()
@click.argument("folder", type=Path)
@click.option("--large", default=1_000_000, help="Products in the large catalog.")
@click.option("--tiny", is_flag=True, help="Only show that it runs: one small input for each command.")
def main(folder, large, tiny):
    def sizes(*counts):
        return counts[:1] if tiny else counts

    small, dialogs = (200, 300) if tiny else (10_000, 2000)
    shutil.rmtree(folder := folder.resolve() / "interfaces", ignore_errors=True)
    (folder / "clips").mkdir(parents=True)
    run, recipe = folder / "run", folder / "shop.yaml"
    command("--help", "--help")
    command("plugins", "plugins")
    table = write_table(folder / "small.csv", small)
    printed = command(f"catalog init, {small:,} products", "catalog", "init", table)
    recipe.write_text(printed.replace("extends: assistant", "extends: umd-plus"), encoding="utf-8")
    short = ["model.history.keep_shown=true", "data.type=shop", f"data.dialogs={dialogs}", "train.epochs=1"]
    command("check, cold", "check", recipe, *short)
    command("check, warm", "check", recipe, *short)
    command(f"run, one epoch of {dialogs:,} dialogs", "run", recipe, *short, "--out", run)
    command(f"evaluate, {dialogs // 5} dialogs", "evaluate", run)
    command("compare", "compare", run, run)
    for count in sizes(1, 5000):
        file = write_lines(folder / "dialogs.jsonl", (request() for _ in range(count)))
        command(f"predict, {count:,} dialogs", "predict", run, file)
    command("chat, 20 messages", "chat", run, given="".join(request()["turns"][0]["text"] + "\n" for _ in range(20)))
    for count in sizes(100, 20_000):
        for name in ("answers.txt", "references.txt"):
            (folder / name).write_text("".join(" ".join(rng.choices(KINDS, k=10)) + "\n" for _ in range(count)))
        command(f"score, {count:,} answers", "score", folder / "answers.txt", folder / "references.txt")
    for clips in sizes(1, 10):
        for number in range(clips):
            frames = sliding_square(seed=rng.randrange(2**30), count=300, width=320, height=240)
            write_clip(folder / f"clips/{number}.mp4", frames, hertz=440)
        command(f"features, {clips} clips of 30 s", "features", folder / "clips", folder / f"features-{clips}")
    time_replies(run, small)
    table = write_table(folder / "large.csv", large)
    command(f"catalog init, {large:,} products", "catalog", "init", table)
    command(f"catalog index, {large:,} products", "catalog", "index", run, table)
    if not tiny:
        time_replies(run, large)


if __name__ == "__main__":
    main()

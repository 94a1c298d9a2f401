"""Our side of the comparisons with the papers' own code: python -m tests.benchmarks.papers FOLDER [AVSD_SPLITS]"""

import time
from pathlib import Path

import click

import mmdialog
from mmdialog.assistant.loading import open_assistant
from mmdialog.experiments.evaluating import answer_all
from mmdialog.model.devices import pick_device, pick_precision
from mmdialog.runs.folder import RunFolder
from tests.benchmarks import timing
from tests.benchmarks.workloads import NARROW_UMD, avsd_with_streams, mmd_shaped


def time_training(name, recipe, overrides, examples_of, assets=None, profiled_steps=2):
    device = pick_device("auto")
    for precision in dict.fromkeys([pick_precision("auto", device), "fp32"]):
        job = timing.job_for(recipe, [*overrides, f"train.precision={precision}"])
        examples = examples_of(job.store.examples("train"))
        seconds = timing.seconds_a_step(job, examples, assets)
        print(f"{name} training, {precision}: {seconds:.3f} s a step, {64 / seconds:,.1f} examples/s", flush=True)
        if profiled_steps and device.type == "cpu":
            job = timing.job_for(recipe, [*overrides, f"train.precision={precision}", "train.epochs=2"])
            print(f"  {timing.share_in_products(job, examples, assets, profiled_steps):.0%} of it in products")


def time_search(folder, overrides):
    """With trained weights, since a search stops once no hypothesis can win."""
    overrides = [*overrides, "model.words.min_count=1", "train={epochs: 6, learning_rate: 0.003}"]
    run = RunFolder(mmdialog.run("dstc7/baseline", overrides, folder).folder)
    job = timing.job_for("dstc7/baseline", overrides)
    assistant, examples = open_assistant(run, job.recipe, job.registry, job.store), list(job.store.examples("test"))
    for attempt in ("first", "again"):
        start = time.perf_counter()
        replies = answer_all(
            assistant.answer, examples, [()] * len(examples), assistant.options.batch_size, "Searching", job.processes
        )
        rate, words = len(replies) / (time.perf_counter() - start), sum(len(each.text.split()) for each in replies)
        print(f"AVSD beam search, {attempt}: {rate:,.0f} answers/s of {words / len(replies):.1f} words", flush=True)


@click.command()
@click.argument("folder", type=Path)
@click.argument("avsd_splits", type=Path, required=False)
@click.option("--tiny", is_flag=True, help="Only show that it runs: a few dialogs, and narrow layers.")
def main(folder, avsd_splits, tiny):
    """Generated files go in FOLDER. AVSD_SPLITS holds AVSD's train.json, valid.json and test.json."""

    def last_replies(examples):
        return timing.LooseExamples(list(examples.last_of_each_dialog())[:256])

    umd = [*mmd_shaped(folder / "mmd", 8 if tiny else 512), "train.epochs=2", *(NARROW_UMD if tiny else [])]
    # The authors' code trains with Adam, and the recipe with Muon.
    time_training("UMD (Adam)", "mmd/umd", [*umd, "train.optimizer=adam"], last_replies)
    time_training("UMD (Muon)", "mmd/umd", umd, last_replies, profiled_steps=0)
    if avsd_splits:
        whole = [f"data.{split}={avsd_splits / split}.json" for split in ("train", "valid", "test")]
        vocabulary = timing.job_for("dstc7/text-only", whole).new_model().assets
        overrides = avsd_with_streams(folder / "avsd", avsd_splits)
        time_training("AVSD", "dstc7/baseline", [*overrides, "train.epochs=4"], lambda all_: all_, vocabulary, 20)
        time_search(folder / "avsd-run", overrides)


if __name__ == "__main__":
    main()

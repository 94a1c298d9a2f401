"""The `lm` decoder's fast paths beside the path through transformers: python -m tests.benchmarks.generation FILE MODEL

FILE holds AVSD dialogs. MODEL is a name on the hub, a folder, or a run whose decoder is `lm`.
"""

import math
import time
from pathlib import Path

import click
import torch

import mmdialog
from mmdialog import DecodeOptions
from mmdialog_plugins.lm_decoder import base

_CASES = {
    "beam 4": (DecodeOptions(beam=4, max_length=16), 1),
    "16 samples": (DecodeOptions(temperature=1, epsilon=0.02, max_length=16), 16),
}


@click.command()
@click.argument("file", type=Path)
@click.argument("model")
@click.option("--replies", default=[1, 8], multiple=True, help="The sizes of the batches to time.")
@torch.no_grad()
def main(file, model, replies):
    text = f"model.decoders.text={{model: '{model}', cache_mb: 0}}"
    start = [f"train.init_from={model}", "model.reranker=null"] if Path(model, "run.json").exists() else []
    built, store = mmdialog.build("dstc7/best" if start else "dstc7/lm", [f"data.train={file}", *(start or [text])])
    decoder = built.eval().text
    # One example from each dialog, as in the official test.
    examples = [each.without_target() for each in store.examples("train")[3::10]]
    for size in replies:
        for name, (options, n_best) in _CASES.items():
            seconds, texts = [], []
            for threshold in 0, math.inf:
                base._HYPOTHESES_WORTH_A_FAST_PATH = threshold
                started = time.process_time()
                found = decoder.generate({}, decoder.collate(examples[:size]), options, n_best)
                seconds.append(time.process_time() - started)
                texts.append([each.text for hypotheses in found for each in hypotheses])
            agreement = "the same texts" if texts[0] == texts[1] else "OTHER TEXTS"
            print(f"{size} x {name}: {seconds[0]:.1f} s of CPU against {seconds[1]:.1f} s, {agreement}", flush=True)


if __name__ == "__main__":
    main()

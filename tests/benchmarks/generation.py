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
    "beam 4": (DecodeOptions(beam=4, max_length=32), 1),
    "32 samples": (DecodeOptions(temperature=1, epsilon=0.02, max_length=32), 32),
}


@click.command()
@click.argument("file", type=Path)
@click.argument("model")
@click.option("--hypotheses", default=256, help="In a batch: its replies times the beam or the samples.")
@torch.no_grad()
def main(file, model, hypotheses):
    text = f"model.decoders.text={{model: '{model}', cache_mb: 0}}"
    start = [f"train.init_from={model}", "model.reranker=null"] if Path(model, "run.json").exists() else []
    built, store = mmdialog.build("dstc7/best" if start else "dstc7/lm", [f"data.train={file}", *(start or [text])])
    decoder = built.eval().text
    # One example from each dialog, at any turn, as in the official test.
    examples = [each.without_target() for each in store.examples("train")[::13]]
    for name, (options, n_best) in _CASES.items():
        batch, seconds, texts = examples[: max(hypotheses // max(options.beam, n_best), 1)], [], []
        for threshold in 0, math.inf:
            base._CACHED_TOKENS_WORTH_A_FAST_PATH = threshold
            started = time.process_time()
            found = decoder.generate({}, collated := decoder.collate(batch), options, n_best)
            seconds.append(time.process_time() - started)
            texts.append([each.text for own in found for each in own])
        agreement = "the same texts" if texts[0] == texts[1] else "OTHER TEXTS"
        size = f"{len(batch)} prompts of up to {max(map(len, collated.prompts))} tokens"
        print(f"{name}, {size}: {seconds[0]:.1f} s of CPU against {seconds[1]:.1f} s, {agreement}", flush=True)


if __name__ == "__main__":
    main()

"""Does batching by dialog cost epochs? python -m tests.benchmarks.batching RECIPE [KEY=VALUE]..."""

import sys

from mmdialog.training.losses import mean_losses
from tests.benchmarks import timing


def main(recipe, *overrides):
    job = timing.job_for(recipe, overrides)
    examples, valid = job.store.examples("train"), job.store.examples("valid")

    def validate(trainer):
        return mean_losses(trainer.model, valid, len(valid), trainer.options, job.processes)

    for name, order in {"by dialog": examples, "by example": timing.LooseExamples(examples)}.items():
        state = timing.train(job, order, validate)
        losses = " ".join(f"{record.valid['loss']:.2f}" for record in state.history)
        print(f"{name}: {state.seconds / len(state.history):.1f} s an epoch; validation losses {losses}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

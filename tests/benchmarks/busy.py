"""Training beside another program: python -m tests.benchmarks.busy RECIPE [KEY=VALUE]..."""

import subprocess
import sys
from itertools import islice

import click

from tests.benchmarks import timing


@click.command()
@click.argument("recipe")
@click.argument("overrides", nargs=-1)
@click.option("--steps", default=100, help="In each timed epoch.")
@click.option("--rounds", default=3, help="Idle and busy take turns, since a machine's speed drifts.")
def main(recipe, overrides, steps, rounds):
    job = timing.job_for(recipe, [*overrides, f"train.epochs={1 + 2 * rounds}", "train.patience=null"])
    examples = timing.InOrder(islice(job.store.examples("train").shuffled(0, 0), steps * job.recipe.train.batch_size))
    ends, others = [], []

    def take_turns(trainer):
        ends.append(trainer.state.seconds)
        for each in others:
            each.kill()
        if len(ends) % 2 == 0:
            others.append(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
        return {"loss": len(ends)}

    try:
        timing.train(job, examples, take_turns)
    finally:
        for each in others:
            each.kill()
    idle, busy = (rounds * len(examples) / (sum(ends[n + 1 :: 2][:rounds]) - sum(ends[n::2][:rounds])) for n in (0, 1))
    print(f"idle: {idle:,.0f} examples/s; with one core busy: {busy:,.0f}, or {busy / idle:.0%}")


if __name__ == "__main__":
    main()

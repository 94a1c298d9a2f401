"""Trains a job's model, through any further phases, and leaves the best weights in the run folder."""

import logging
import shutil
from dataclasses import replace

from mmdialog.core.decoders import Transform
from mmdialog.core.files import replacing, write_json
from mmdialog.core.recipe_loading import load_recipe
from mmdialog.experiments.job import Job
from mmdialog.model.devices import memory_advice
from mmdialog.model.skeleton import DialogModel
from mmdialog.nn.tensors import load_tensors, save_tensors, weights_of
from mmdialog.runs.checkpoint import EpochRecord, TrainingState
from mmdialog.runs.folder import RunFolder
from mmdialog.training.loop import Trainer
from mmdialog.training.losses import mean_losses

logger = logging.getLogger(__name__)


def train_phases(job: Job, model: DialogModel, folder: RunFolder, transform: Transform) -> dict[str, float]:
    """Returns the timing. With phases, each stage has a subfolder, so that each resumes by itself."""
    if not job.trains:
        job.processes.on_main(lambda: _keep_as_it_is(model, folder))
        return {}
    phases = job.recipe.train.phases
    stages = [folder.stage(number) for number in range(len(phases) + 1)] if phases else [folder]
    states = [_train(job, model, stages[0], transform)]
    history: list[EpochRecord] = list(states[0].history)
    for phase, before, stage in zip(phases, stages, stages[1:], strict=False):
        logger.info("Starting the phase '%s'.", phase.name)
        phase_job = replace(job, recipe=load_recipe(job.recipe, phase.overrides, job.registry))
        best = before.require(before.weights_file)
        model = phase_job.saved_model(folder, load_tensors(best)[0], best)
        states.append(_train(phase_job, model, stage, transform, is_first_stage=False))
        last = history[-1]
        # The history tells one phase from the next by name alone.
        name = phase.name if phase.name != last.phase else f"{phase.name} ({len(states) - 1})"
        history += [
            each.model_copy(update={"phase": name, "epoch": last.epoch + each.epoch, "step": last.step + each.step})
            for each in states[-1].history
        ]

    def conclude() -> None:
        if phases:
            with replacing(folder.weights_file) as partial:
                shutil.copyfile(stages[-1].weights_file, partial)
        write_json(folder.history_file, [record.model_dump() for record in history])

    job.processes.on_main(conclude)
    seconds = sum(state.seconds for state in states)
    return {"train_examples_per_second": sum(state.examples for state in states) / seconds, "train_seconds": seconds}


def _keep_as_it_is(model: DialogModel, folder: RunFolder) -> None:
    save_tensors(folder.weights_file, weights_of(model))
    write_json(folder.history_file, [EpochRecord(epoch=0, step=0, train={}, valid={}).model_dump()])


def _train(
    job: Job, model: DialogModel, folder: RunFolder, transform: Transform, is_first_stage: bool = True
) -> TrainingState:
    options, valid = job.recipe.train, job.store.examples("valid")
    folder.path.mkdir(parents=True, exist_ok=True)
    with memory_advice("Raise train.accumulation, or lower train.batch_size."):
        trainer = Trainer(model, job.store.examples("train"), transform, options, folder, job.processes, is_first_stage)
        state = trainer.train(
            lambda trained: mean_losses(trained, map(transform, valid), len(valid), options, job.processes)
        )
    logger.info("Keeping the weights of epoch %d.", state.best().epoch)
    return state

"""Keeps a run from being tested on the dialogs that it was trained on."""

from itertools import compress

import numpy as np

from mmdialog.core.dialog import Example
from mmdialog.core.errors import UserError, as_damage_to
from mmdialog.core.files import replacing
from mmdialog.data.preparing import INFLATED
from mmdialog.data.records import save_array
from mmdialog.experiments.job import Job
from mmdialog.runs.fingerprints import scored_whole
from mmdialog.runs.folder import RunFolder


def remember_training_dialogs(job: Job, run: RunFolder) -> None:
    """With those of the run that it started from."""
    hashes, earlier = [job.store.content_hashes("train")], job.learned_before(run)
    if earlier and earlier.training_hashes_file.exists():
        with as_damage_to(earlier.training_hashes_file):
            hashes.append(np.load(earlier.training_hashes_file))
    with replacing(run.training_hashes_file) as partial:
        save_array(partial, np.unique(np.concatenate(hashes)))


def without_training_dialogs(examples: list[Example], job: Job, run: RunFolder) -> list[Example]:
    """A run's own held-out data stays whole. Any other may overlap training, as when a file is split anew."""
    split = job.recipe.test.split
    if job.store.manifest.fingerprints[split] in scored_whole(
        run.info().fingerprints, bool(job.recipe.train.init_from)
    ):
        return examples
    if not run.training_hashes_file.exists():
        if getattr(job.recipe.data, split, True) is None:
            raise UserError(f"{run.path} does not say which dialogs it was trained on. Set data.{split} to others.")
        return examples
    with as_damage_to(run.training_hashes_file):
        is_trained_on = np.isin(job.store.content_hashes(split), np.load(run.training_hashes_file))
    left_out = dict.fromkeys(dialog.id for dialog in compress(job.store.dialogs(split), is_trained_on))
    for dialog_id in left_out:
        job.store.findings.count(f"{split} dialogs left out, as the run was trained on them", dialog_id)
    if is_trained_on[np.isin(job.store.content_hashes(split), job.store.content_hashes("train"))].all():
        job.store.findings.withdraw(INFLATED.format(split=split))
    kept = [example for example in examples if example.dialog_id not in left_out]
    if left_out and not kept:
        raise UserError(f"{run.path} was trained on every dialog of this {split} split. Set data.{split} to others.")
    return kept

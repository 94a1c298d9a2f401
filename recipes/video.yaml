# The `avsd` model on your own dialogs and the output of `mmdialog features`. Needs data.train, valid and test.
extends: avsd.yaml
data: {type: jsonl}

model:
  words: {min_count: 1, split: words}
  reranker: null  # MMI trains a second model, and needs a large validation set to tune its weight.

train: {epochs: 30, batch_size: 32, warmup_steps: 10, patience: 5}

# A fine-tuned language model that reads the caption, the summary and the dialog. Needs data.train, valid and test.
data: {type: avsd, protocol: dstc7-prototype}

model:
  standardise: false
  decoders:
    text: {type: lm, texts: [caption, summary]}

train:
  epochs: 1
  batch_size: 40  # Replies, so four dialogs.
  accumulation: 4  # One dialog at a time, which keeps the memory under 6 GB.
  learning_rate: 0.0002
  schedule: linear
  warmup_steps: 20
  weight_decay: 0.01
  clip_norm: 1.0
decode: {beam: 4, length_bonus: 0.5, max_length: 24, batch_size: 64}

# Our best on AVSD: an encoder-decoder model that reads the caption, the summary and the latest turns. It samples
# many answers, and gives the one that agrees best with the others. Needs data.train, valid, test and references.
data: {type: avsd, protocol: dstc7}

model:
  standardise: false
  decoders:
    text:
      type: lm
      model: google/flan-t5-base
      texts: [caption, summary]
      # These three bring an epoch within reach of two CPU cores.
      max_turns: 5
      frozen_layers: 8
      dropout: false
  reranker: {type: mbr, n_best: 48, metric: cider, scale: 0, fit_on: 400}

train:
  epochs: 1
  batch_size: 20  # Replies, so two dialogs.
  learning_rate: 0.0003
  schedule: linear
  warmup_steps: 20
  weight_decay: 0.01
  clip_norm: 1.0
decode: {temperature: 1.0, epsilon: 0.02, max_length: 32, batch_size: 32}

# UMD with a language model as its writer. That reads the dialog and the shown products as text, and UMD's context,
# which has seen the photos, as a soft token.
extends: umd.yaml
data: {dialogs: 2000}

model:
  utterance:
    encoders:
      item: {learning_rate: null}
  decoders:
    text: {type: lm, inputs: [context], lora: 16}

# Adapters bear a rate at which the encoders and the ranker can also learn from nothing.
train:
  epochs: 1
  batch_size: 32
  muon_momentum: 0.95
  learning_rate: 0.002
  schedule: cosine
  warmup_steps: 20
  clip_norm: 1.0
decode: {beam: 3, length_bonus: 0.5, max_length: 48, batch_size: 64}

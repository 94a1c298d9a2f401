# A language model on generated scenes. No text gives an answer away, so it can only get them from its soft tokens.
extends: avsd
data: {dialogs: 1000}

model:
  utterance: null
  context: null
  # Attentional fusion settles on one stream before the model has learned to read the others.
  grounding: {fusion: null}
  decoders:
    text: {type: lm, inputs: [grounding], soft_tokens: 2, lora: 8}
  reranker: null

train: {epochs: 6, batch_size: 48, learning_rate: 0.005, warmup_steps: 20, clip_norm: 1.0}
decode: {beam: 1, length_bonus: 0.0, max_length: 12}

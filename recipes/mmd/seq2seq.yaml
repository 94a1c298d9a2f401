# SEQ2SEQ with attention at the published sizes, on MMD. Needs data.path and a GPU.
extends: hred.yaml
model:
  words: {max_length: 60}
  history: {unit: flat}
  context: {type: last_utterance}
  decoders:
    text: {conditioning: start, attention: 512}

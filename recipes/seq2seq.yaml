# SEQ2SEQ with attention: one encoder over the context's words. Small widths, on a generated shop.
extends: hred.yaml
model:
  words: {max_length: 60}
  history: {unit: flat}
  context: {type: last_utterance}
  decoders:
    text: {conditioning: start, attention: 32}

# The AVSD baseline with attentional fusion: the paper's +AF.
extends: baseline.yaml
model:
  grounding:
    fusion: {type: attentional, attention: 128}

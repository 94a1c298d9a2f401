# The AVSD baseline without streams or caption. Needs data.train, valid and test.
extends: baseline.yaml
model:
  grounding:
    encoders: {i3d_rgb: null, i3d_flow: null}
    fusion: null
  decoders:
    text: {inputs: [question, context]}

# The language model, with the I3D streams as soft tokens. Needs data.features too.
extends: lm.yaml

model:
  words: {embedding: 100, min_count: 2, max_length: 200, split: whitespace}
  standardise: true
  grounding:
    encoders:
      question: {type: rnn, hidden: 128, bidirectional: false}
      i3d_rgb: {type: temporal_attention, projection: 256, attention: 128}
      i3d_flow: {type: temporal_attention, projection: 256, attention: 128}
  decoders:
    text: {inputs: [i3d_rgb, i3d_flow]}

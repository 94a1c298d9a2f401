# The official AVSD baseline: I3D streams and naive fusion. Needs data.train, valid, test and features.
data: {type: avsd, protocol: dstc7-prototype}

model:
  words: {embedding: 100, min_count: 2, max_length: 200, split: whitespace}
  history: {unit: pair, include_last: false}
  standardise: false
  utterance:
    encoders:
      text: {type: rnn, hidden: 128, layers: 2, bidirectional: false}
  context: {type: rnn, width: 128}
  grounding:
    encoders:
      question: {type: rnn, hidden: 128, layers: 2, bidirectional: false}
      i3d_rgb: {type: temporal_attention, projection: 512, attention: 128}
      i3d_flow: {type: temporal_attention, projection: 512, attention: 128}
    fusion: {type: naive, width: 256}
  decoders:
    text: {type: rnn, inputs: [question, grounding, context], conditioning: step, hidden: 128, layers: 2, readout: 128}

train: {epochs: 15, batch_size: 64, learning_rate: 0.001}
decode: {beam: 5, length_bonus: 1.0, max_length: 30}

# A language model on generated scenes. No text gives an answer away, so it can only get them from its soft tokens.
data: {type: scenes, dialogs: 600}

model:
  words: {embedding: 64, min_count: 2, max_length: 100, split: whitespace}
  standardise: true
  grounding:
    encoders:
      question: {type: rnn, hidden: 64, bidirectional: false}
      appearance: {type: temporal_attention, projection: 64, attention: 32}
      motion: {type: temporal_attention, projection: 64, attention: 32}
      audio: {type: temporal_attention, projection: 64, attention: 32}
  decoders:
    text: {type: lm, inputs: [appearance, motion, audio], lora: 8}

train: {epochs: 3, batch_size: 24, optimizer: muon, learning_rate: 0.003, schedule: cosine, warmup_steps: 20, clip_norm: 1.0}
decode: {beam: 1, max_length: 12}

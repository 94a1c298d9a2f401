# Attentional fusion with MMI (Wang et al. 2019) at small widths, on generated scenes. A few minutes on a laptop.
data: {type: scenes}

model:
  words: {embedding: 64, min_count: 2, max_length: 100, split: whitespace}
  history: {unit: pair, include_last: false}
  utterance:
    encoders:
      text: {type: rnn, hidden: 32, layers: 2, bidirectional: false}
  context: {type: rnn, width: 32}
  grounding:
    encoders:
      question: {type: rnn, hidden: 64, layers: 2, bidirectional: false}
      appearance: {type: temporal_attention, projection: 64, attention: 32}
      motion: {type: temporal_attention, projection: 64, attention: 32}
      audio: {type: temporal_attention, projection: 64, attention: 32}
    fusion: {type: attentional, width: 64, attention: 32}
  decoders:
    text: {type: rnn, inputs: [question, grounding, context], conditioning: step, hidden: 96, layers: 2, readout: 64}
  reranker: {type: mmi, n_best: 20, metric: cider}

train: {epochs: 6, batch_size: 64, optimizer: muon, learning_rate: 0.005, schedule: cosine, warmup_steps: 50}
decode: {beam: 5, length_bonus: 1.0}
test: {metrics: [non_answers]}

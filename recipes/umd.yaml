# UMD (Cui et al. 2019) at small widths, on a generated shop. A few minutes on a laptop.
data: {type: shop}

model:
  words: {embedding: 64, min_count: 4, max_length: 30}
  history: {window: 2}
  utterance:
    encoders:
      text: {type: attentive_rnn, hidden: 64, attention: 32}
      item:
        type: taxonomy_tree
        query: text
        backbone: resnet18
        frozen: true
        size: 64
        stage: 1
        depth: 2
        category_channels: 16
        attribute_channels: 16
        grid: 4
        scorer: {type: mfb, factor: 32}
    fusion: {type: mfb, width: 128, factor: 2}
  context: {type: rnn, cell: lstm, bidirectional: true, width: 128}
  decoders:
    text: {type: rnn, hidden: 128}
    items: {type: cosine_ranker, margin: 1.0}

train: {epochs: 6, batch_size: 64, learning_rate: 0.003, schedule: cosine, warmup_steps: 50, precision: auto, seed: 1}
decode: {beam: 1}

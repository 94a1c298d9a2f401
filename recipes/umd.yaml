# UMD (Cui et al. 2019) at small widths, on a generated shop. A few minutes on a laptop.
data: {type: shop, dialogs: 8000}

model:
  words: {embedding: 64, min_count: 4, max_length: 30}
  history: {window: 2}
  utterance:
    encoders:
      text: {type: attentive_rnn, hidden: 64, attention: 32}
      item:
        type: taxonomy_tree
        query: text
        # One cached vector for each photo, so the tree's kernels are 1x1.
        backbone: resnet18
        frozen: true
        size: 64
        stage: 2
        cells: 1
        kernel: 1
        grid: 1
        depth: 2
        category_channels: 48
        attribute_channels: 48
        scorer: {type: mfb, factor: 2}
        # Adam trains the nodes, and needs a lower rate than Muon.
        learning_rate: 0.001
    fusion: {type: mfb, width: 128, factor: 2}
  context: {type: rnn, cell: lstm, bidirectional: true, width: 128}
  decoders:
    text: {type: rnn, hidden: 128}
    items: {type: cosine_ranker, margin: 0.3, weight: 5}

# For chat. The decoder writes before the search has run, so its words could describe other products than those found.
assistant: {parser: {type: rules}, writer: {type: facts}}

train:
  epochs: 3
  batch_size: 96
  optimizer: muon
  muon_momentum: 0.7
  learning_rate: 0.016
  schedule: linear
  warmup_steps: 30
  precision: auto
  seed: 1
decode: {beam: 1}

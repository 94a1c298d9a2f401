data:
  type: jsonl
  protocol: default
  train: ../../data/train.jsonl
  valid: ../../data/valid.jsonl
  test: ../../data/test.jsonl
  catalog:
    path: ../../data/catalog.csv
    images: null
    id: id
    title: name
    taxonomy:
    - group
    - kind
    attributes:
    - colour
    - material
    photo: null
    price: null
    link: null
model:
  words:
    embedding: 8
    vectors: null
    min_count: 1
    max_length: 30
    split: words
  history:
    unit: turn
    window: 2
    include_last: true
    first: null
  utterance:
    encoders:
      text:
        type: attentive_rnn
        source: null
        query: null
        cell: lstm
        hidden: 3
        layers: 1
        bidirectional: true
        dropout: 0.0
        attention: 4
      item:
        backbone: test_resnet
        stage: 0
        layer: null
        size: 20
        cells: null
        pretrained: false
        frozen: false
        type: taxonomy_tree
        source: null
        query: text
        depth: 2
        category_channels: 3
        attribute_channels: 2
        kernel: 3
        grid: 2
        min_count: 1
        max_nodes: 128
        normalise: true
        scorer:
          type: mfb
          width: 256
          inputs: null
          query: null
          factor: 2
          dropout: 0.0
    fusion:
      type: mfb
      width: 10
      inputs: null
      query: null
      factor: 2
      dropout: 0.0
  context:
    type: rnn
    width: 6
    cell: lstm
    layers: 1
    bidirectional: true
    dropout: 0.0
  grounding: null
  decoders:
    text:
      type: rnn
      inputs:
      - context
      weight: 1.0
      cell: lstm
      hidden: 6
      layers: 1
      conditioning: start
      attention: null
      readout: null
      dropout: 0.0
      policy_weight: 0.0
    items:
      type: cosine_ranker
      inputs:
      - context
      weight: 5.0
      negatives: 4
      utterance: null
      margin: 0.3
  reranker: null
  standardise: true
train:
  epochs: 8
  max_steps: null
  batch_size: 8
  accumulation: 1
  optimizer: muon
  learning_rate: 0.03
  schedule: cosine
  warmup_steps: 0
  weight_decay: 0.0
  clip_norm: 5.0
  patience: 3
  checkpoint_minutes: 10.0
  precision: fp32
  seed: 1
  device: cpu
  phases: []
  trackers: []
decode:
  beam: 2
  length_bonus: 0.0
  max_length: 8
  items: 5
  batch_size: 128
  precision: fp32
test:
  metrics: []
  shuffle: null

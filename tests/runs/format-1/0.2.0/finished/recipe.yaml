data:
  type: jsonl
  protocol: default
  train: ../../data/train.jsonl
  valid: ../../data/valid.jsonl
  test: ../../data/test.jsonl
  catalog:
    path: ../../data/catalog.csv
    format: table
    images: null
    shop_url: null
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
    tags: null
    details: null
model:
  words:
    embedding: 6
    vectors: null
    min_count: 1
    max_length: 30
    split: words
  history:
    unit: turn
    window: 2
    include_last: true
    first: null
    keep_shown: false
  utterance:
    encoders:
      text:
        type: attentive_rnn
        source: null
        query: null
        cell: lstm
        hidden: 4
        layers: 1
        bidirectional: true
        dropout: 0.0
        word_dropout: 0.1
        stems: true
        attention: 3
      item:
        type: item_labels
        source: null
        query: null
        views:
        - backbone: test_resnet
          stage: 0
          layer: null
          size: 20
          cells: 1
          pretrained: false
          frozen: true
        hidden: 4
        projection: 6
        dropout: 0.3
        supervision: 0.2
        temperature: 4.0
        max_labels: 256
    fusion:
      type: mfb
      width: 4
      inputs: null
      query: null
      factor: 2
      dropout: 0.0
  context:
    type: pointing
    width: 6
    attention: 3
    places: 16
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
      type: contrastive_ranker
      inputs:
      - context
      weight: 1.0
      negatives: 4
      utterance: null
      temperature: 0.05
  reranker: null
  standardise: true
train:
  epochs: 6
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
  keep_photos: true
  phases: []
  trackers: []
decode:
  beam: 1
  length_bonus: 0.0
  max_length: 8
  items: 5
  keywords: 1.0
  batch_size: 128
  precision: fp32
test:
  metrics: []
  shuffle: null

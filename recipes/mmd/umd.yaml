# UMD at the paper's sizes, on MMD. Needs data.path and a GPU.
# It does not train as the paper says: docs/systems.md lists the departures and why.
extends: ../umd.yaml
data: {type: mmd}

model:
  words: {embedding: 300}
  utterance:
    encoders:
      text: {hidden: 1024, attention: 128}
      item:
        frozen: false
        size: 64
        stage: 1
        cells: null
        kernel: 3
        grid: 8
        depth: 2
        category_channels: 32
        attribute_channels: 64
        max_nodes: 86
        scorer: {factor: 1024}
        temperature: 4096
        learning_rate: null
    fusion: {width: 1024}
  context: {width: 1024}
  decoders:
    text: {hidden: 1024}

train:
  epochs: 10
  batch_size: 64
  muon_momentum: 0.95
  learning_rate: 0.002
  schedule: cosine
  warmup_steps: 30
  # A copy of MMD's million photos in every run would fill a disk.
  keep_photos: false

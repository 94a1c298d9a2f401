# The best shopping model here: UMD, with what its paper lacks. A few minutes on a laptop.
extends: umd.yaml

model:
  utterance:
    encoders:
      text: {stems: true, word_dropout: 0.1}
      item:
        type: item_labels
        learning_rate: null
        views:
          - {backbone: resnet18, frozen: true, size: 64, stage: 1, cells: 3}
          - {backbone: resnet18, frozen: true, size: 128, stage: 3, cells: 1}
  context: {type: pointing}
  decoders:
    items: {type: contrastive_ranker, weight: 1}

train: {epochs: 6, batch_size: 64, muon_momentum: 0.95, learning_rate: 0.005, schedule: cosine, warmup_steps: 50}
decode: {keywords: 1.0}

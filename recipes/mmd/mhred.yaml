# MHRED at the published sizes, on MMD. Needs data.path and a GPU.
extends: ../mhred.yaml
data: {type: mmd}

model:
  words: {embedding: 512}
  standardise: false
  utterance:
    encoders:
      text: {hidden: 512}
      item: &fc6 {backbone: vgg16, layer: pre_logits.act1, size: 224, projection: 512, normalise: false}
  context: {width: 512}
  decoders:
    text: {hidden: 512}
    items: {margin: 1.0, weight: 1, utterance: {encoders: {item: *fc6}}}

# A copy of MMD's million photos in every run would fill a disk.
train: {keep_photos: false, epochs: 10, optimizer: adam, learning_rate: 0.0004, schedule: constant, warmup_steps: 0, clip_norm: 0.1}

# MHRED at the published sizes, on MMD. Needs data.path and a GPU.
# It trains as mmd/umd does, not as the paper says: docs/systems.md lists the departures and why.
extends: ../mhred.yaml
data: {type: mmd}

model:
  words: {embedding: 512}
  utterance:
    encoders:
      text: {hidden: 512}
      item: &fc6 {backbone: vgg16, layer: pre_logits.act1, size: 224, projection: 512}
  context: {width: 512}
  decoders:
    text: {hidden: 512}
    items: {utterance: {encoders: {item: *fc6}}}

# A copy of MMD's million photos in every run would fill a disk.
train: {keep_photos: false, epochs: 10, learning_rate: 0.002, warmup_steps: 30, clip_norm: 0.1}

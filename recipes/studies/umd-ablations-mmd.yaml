# UMD's ablations at the paper's sizes, on MMD. Needs data.path and a GPU.
extends: umd-ablations.yaml
recipe: mmd/umd
variants:
  no tree:
    overrides:
      model.utterance.encoders.item:
        # The same fine-tuned backbone, grid and output width as the tree's.
        {type: image_features, backbone: resnet18, frozen: false, stage: 1, size: 64, cells: 8, projection: 4096}
  no word attention:
    overrides:
      model.utterance.encoders.text: {type: rnn, hidden: 1024}

# UMD without each of its parts in turn, at small widths on the generated shop.
recipe: umd
seeds: [1, 2, 3]
metrics: [bleu1, bleu2, bleu3, bleu4, recall@1, recall@2, recall@3]
variants:
  UMD: {}
  no tree:
    overrides:
      model.utterance.encoders.item:
        {type: image_features, backbone: resnet18, stage: 2, size: 64, projection: 48, learning_rate: null}
  no attribute attention:
    overrides:
      model.utterance.encoders.item: {scorer: null, query: null}
  no word attention:
    overrides:
      model.utterance.encoders.text: {type: rnn, hidden: 64}
  concatenation for MFB:
    overrides:
      model.utterance.fusion.type: concat

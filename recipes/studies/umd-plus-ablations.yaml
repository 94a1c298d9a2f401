# umd-plus, less each of the parts that it adds to UMD.
recipe: umd-plus
variants:
  umd-plus: {}
  tree for item_labels:
    model.utterance.encoders.item:
      {type: taxonomy_tree, query: text, frozen: true, stage: 2, cells: 1, kernel: 1, grid: 1, normalise: true,
       category_channels: 48, attribute_channels: 48, scorer: {type: mfb, factor: 2}}
  RNN for pointing: {model.context: {type: rnn, bidirectional: true}}
  margin for contrastive: {model.decoders.items: {type: cosine_ranker, margin: 0.3, weight: 5}}
  no stems or word dropout: {model.utterance.encoders.text: {stems: false, word_dropout: 0}}

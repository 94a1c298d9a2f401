# umd-plus without each of the parts that it adds to UMD, in turn.
recipe: umd-plus
seeds: [1, 2, 3]
metrics: [recall@1, exact_match]
variants:
  umd-plus: {}
  the tree for item_labels:
    overrides:
      model.utterance.encoders.item:
        {type: taxonomy_tree, query: text, frozen: true, stage: 2, cells: 1, kernel: 1, grid: 1,
         category_channels: 48, attribute_channels: 48, scorer: {type: mfb, factor: 2}}
  an RNN for pointing:
    overrides:
      model.context: {type: rnn, bidirectional: true}
  a margin for contrast:
    overrides:
      model.decoders.items: {type: cosine_ranker, margin: 0.3, weight: 5}
  no stems or word dropout:
    overrides:
      model.utterance.encoders.text: {stems: false, word_dropout: 0}

# MMI on attentional fusion, with lambda tuned for three scores (Wang et al. 2019, Table 4), on generated scenes.
recipe: avsd
overrides:
  model.grounding.encoders.audio: null
seeds: [1, 2, 3]
metrics: [bleu1, bleu2, bleu3, bleu4, meteor, rouge_l, cider, non_answers]
variants:
  +AF:
    overrides: {model.reranker: null}
  MMI for BLEU1:
    overrides: {model.reranker.metric: bleu1}
  MMI for ROUGE-L:
    overrides: {model.reranker.metric: rouge_l}
  MMI for CIDEr:
    overrides: {model.reranker.metric: cider}

# Attentional fusion with MMI reranking: the paper's best system.
extends: fusion.yaml
model:
  reranker: {type: mmi, n_best: 20, metric: cider}

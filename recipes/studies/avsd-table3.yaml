# The variants of AVSD's Table 2 with audio as well (Wang et al. 2019, Table 3), on generated scenes.
extends: avsd-table2.yaml
overrides:
  model.grounding.fusion.type: naive
  model.reranker: null

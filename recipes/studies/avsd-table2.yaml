# Caption, LSTM and attentional fusion on visual streams (Wang et al. 2019, Table 2), on generated scenes.
recipe: avsd
overrides:
  model.grounding.encoders.audio: null
  model.grounding.fusion.type: naive
  model.reranker: null
seeds: [1, 2, 3]
metrics: [bleu1, bleu2, bleu3, bleu4, meteor, rouge_l, cider]
variants:
  Baseline: {}
  +LSTM:
    overrides:
      model.grounding.encoders: &lstm {appearance: {lstm: 32}, motion: {lstm: 32}}
  +C:
    overrides:
      model.history.first: caption
  +LSTM+C:
    overrides:
      model.grounding.encoders: *lstm
      model.history.first: caption
  +AF:
    overrides:
      model.grounding.fusion: &af {type: attentional, attention: 32}
  +AF+C:
    overrides:
      model.grounding.fusion: *af
      model.history.first: caption
  +AF+C+LSTM:
    overrides:
      model.grounding.fusion: *af
      model.history.first: caption
      model.grounding.encoders: *lstm

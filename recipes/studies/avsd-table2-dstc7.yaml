# AVSD's Table 2 at the official sizes. Needs data.train, valid, test and features.
extends: avsd-table2.yaml
recipe: dstc7/baseline
overrides: {}
variants:
  +LSTM:
    overrides:
      model.grounding.encoders: &lstm {i3d_rgb: {lstm: 256}, i3d_flow: {lstm: 256}}
  +LSTM+C:
    overrides:
      model.grounding.encoders: *lstm
      model.history.first: caption
  +AF: {recipe: dstc7/fusion}
  +AF+C:
    recipe: dstc7/fusion
    overrides:
      model.history.first: caption
  +AF+C+LSTM:
    recipe: dstc7/fusion
    overrides:
      model.history.first: caption
      model.grounding.encoders: *lstm

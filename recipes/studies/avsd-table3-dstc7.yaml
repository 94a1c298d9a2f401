# AVSD's Table 3 at the official sizes. Needs data.train, valid, test and features.
extends: avsd-table2-dstc7.yaml
overrides:
  model.grounding.encoders.vggish: {type: temporal_attention, projection: 64}

# AVSD's Table 4 at the official sizes. Needs data.train, valid, test and features.
extends: avsd-table4.yaml
recipe: dstc7/mmi
overrides: {}

# HRED at the published sizes, on MMD. Needs data.path and a GPU.
extends: mhred.yaml
model:
  utterance:
    encoders: {item: null}

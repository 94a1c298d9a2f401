# HRED: MHRED with no photos in the context. Small widths, on a generated shop.
extends: mhred.yaml
model:
  utterance:
    encoders: {item: null}

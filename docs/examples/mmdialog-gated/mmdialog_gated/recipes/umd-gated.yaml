# UMD with a gated fusion in place of MFB.
extends: umd
model:
  utterance:
    fusion: {type: gated}

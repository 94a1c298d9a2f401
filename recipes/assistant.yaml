# A shop's assistant from pretrained models. It needs a catalog, and no training or dialogs.
assistant:
  parser: {type: rules}
  retriever:
    type: hybrid
    of:
      words: {type: keywords}
      meaning: {type: text_embedding, model: sentence-transformers/all-MiniLM-L6-v2}
      looks: {type: photo_embedding, model: google/siglip-base-patch16-224}
    weights: {meaning: 1.2}
    floors: {meaning: 0.46}
    tail: 0.35
  writer: {type: facts}

test:
  baseline: {type: keywords}
